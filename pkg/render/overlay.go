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

// OverlayOptions says what an overlay wraps, and where it goes.
type OverlayOptions struct {
	// Folder has the user's kustomization. Out is the overlay's own folder, which need not exist.
	Folder, Out string
	// Sources may hold the sources and ConfigMaps that the folder's HelmReleases refer to. They get no patches.
	Sources *Manifests
	ReleaseOptions
}

// OverlayUpdate is an overlay that is ready to write.
type OverlayUpdate struct {
	report.Report
	// File is its path. IsCurrent says that the file has this text already.
	File      string
	IsCurrent bool
	// file is nil if the call failed.
	file *overlay.File
}

// Write writes the whole file, or nothing. If Overlay failed, it returns ErrFindings.
func (u OverlayUpdate) Write() error {
	if u.file == nil {
		return ErrFindings
	}
	return u.file.Write()
}

// Overlay makes a kustomization that wraps a folder, and carries Apply's edits as patches. A HelmRelease gets those
// for its chart in its postRenderers. It runs helm and git as WithReleases does, and implies UnderGitOps.
func Overlay(ctx context.Context, options Options, how OverlayOptions) (OverlayUpdate, error) {
	if options.Host == Helm3 || options.Host == Helm4 {
		return OverlayUpdate{}, run.OfPolicy(fmt.Errorf("the host is %s, which deploys no overlay", options.Host))
	}
	options.UnderGitOps = true
	options.PlainLists = true
	file, err := overlay.Open(ctx, how.Folder, how.Out)
	if err != nil {
		return OverlayUpdate{}, run.OfPolicy(err)
	}
	r, err := options.start(&Manifests{}, pipeline.ToVerify, 0)
	if err != nil {
		return OverlayUpdate{}, err
	}
	builder, err := how.builder(r.Policy, options)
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
	return OverlayUpdate{Report: r.Report, File: file.Path, IsCurrent: isCurrent, file: file}, err
}
