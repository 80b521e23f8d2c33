package render

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/gitops/overlay"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// OverlayOptions says what an overlay is for, and where it goes.
type OverlayOptions struct {
	// Folder is the user's. Out is the overlay's own folder, which need not exist.
	Folder, Out string
	// AsComponent makes a component for the root of a Flux cluster to list. Otherwise the overlay wraps Folder.
	AsComponent bool
	// Sources may hold the folder's Flux Kustomization, and what its releases refer to. They get no patches.
	Sources *Manifests
	ReleaseOptions
}

// OverlayUpdate is an overlay that is ready to write.
type OverlayUpdate struct {
	report.Report
	// ToAdd says which line lists a component, and where. It is empty once the root has that line.
	ToAdd string
	// File is the path of its kustomization. IsCurrent says that the disk has this overlay already.
	File      string
	IsCurrent bool
	// file is nil if the call failed.
	file *overlay.Overlay
}

// Write writes its files, and removes those that it no longer needs. If Overlay failed, it returns ErrFindings.
func (u OverlayUpdate) Write() error {
	if u.file == nil {
		return ErrFindings
	}
	return u.file.Write()
}

// Overlay makes a kustomization that carries Apply's edits as patches, also for all that the folder's Flux
// Kustomizations and HelmReleases deploy. It runs helm and git as WithReleases does, and implies UnderGitOps.
func Overlay(ctx context.Context, options Options, how OverlayOptions) (OverlayUpdate, error) {
	if options.Host == Helm3 || options.Host == Helm4 {
		return OverlayUpdate{}, run.OfPolicy(fmt.Errorf("--host is %s, which deploys no overlay", options.Host))
	}
	options.UnderGitOps = true
	options.PlainLists = true
	file, err := overlay.Open(ctx, how.Folder, how.Out, how.AsComponent)
	if err != nil {
		return OverlayUpdate{}, run.OfPolicy(err)
	}
	r, err := options.start(&Manifests{}, pipeline.ToVerify, 0)
	if err != nil {
		return OverlayUpdate{}, err
	}
	how.Folders, how.SkipsOverlays = []string{how.Folder}, false
	builder, err := how.builder(r.Policy, options, how.renders())
	if err != nil {
		return OverlayUpdate{}, err
	}
	defer builder.Close()
	walk := gitops.Walk{
		Builder: builder, Cluster: how.cluster(), Progress: how.Progress,
		Sources: cmp.Or(how.Sources, &Manifests{}).reader.Inputs,
	}
	if err := file.Make(ctx, r, walk); err != nil {
		return OverlayUpdate{}, err
	}
	if err := r.Verdict(); err != nil {
		return OverlayUpdate{Report: r.Report}, err
	}
	isCurrent, err := file.IsCurrent()
	return OverlayUpdate{Report: r.Report, File: file.Path, ToAdd: file.ToAdd, IsCurrent: isCurrent, file: file}, err
}
