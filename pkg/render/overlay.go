package render

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/audit"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/host/gitops"
	"github.com/pinfloat/pinfloat/internal/host/overlay"
	"github.com/pinfloat/pinfloat/internal/host/release"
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
// for its chart in its postRenderers. It runs kustomize, helm and git as WithReleases does, and implies UnderGitOps.
func Overlay(ctx context.Context, options Options, how OverlayOptions) (OverlayUpdate, error) {
	if options.Host == Helm3 || options.Host == Helm4 {
		return OverlayUpdate{}, mark(fmt.Errorf("the host is %s, which deploys no overlay", options.Host), ErrPolicy)
	}
	options.UnderGitOps = true
	options.PlainLists = true
	how.Sources = cmp.Or(how.Sources, &Manifests{})
	file, err := overlay.Open(how.Folder, how.Out)
	if err != nil {
		return OverlayUpdate{}, mark(err, ErrPolicy)
	}
	r, err := prepare(&Manifests{}, options, loading{})
	if err != nil {
		return OverlayUpdate{}, err
	}
	tools, err := how.tools(ctx, r.policy, options)
	if err != nil {
		return OverlayUpdate{}, err
	}
	defer tools.Close()
	o := overlayRun{run: r, options: options, how: how, tools: tools, file: file}
	if err := o.make(ctx); err != nil {
		return OverlayUpdate{}, err
	}
	if err := r.verdict(); err != nil {
		return OverlayUpdate{Report: r.Report}, err
	}
	isCurrent, err := file.IsCurrent()
	return OverlayUpdate{Report: r.Report, File: file.Path, IsCurrent: isCurrent, file: file}, err
}

// overlayRun is one call of Overlay.
type overlayRun struct {
	*run
	options Options
	how     OverlayOptions
	tools   *release.Tools
	file    *overlay.File
}

func overlayCall() call {
	return call{Options: pipeline.Options{NeedObjects: true, ChecksReleases: true, IsOverlay: true}}
}

// make leaves the run with its findings.
func (o overlayRun) make(ctx context.Context) error {
	if err := o.parseSources(ctx); err != nil || o.Failed(false) {
		return err
	}
	parts, err := o.render(ctx)
	if err != nil {
		return err
	}
	o.parts[0].Inputs = parts[0].Inputs
	o.addReleases(parts)
	if err := o.applyLocked(ctx, o.options, overlayCall()); err != nil {
		return err
	}
	if err := o.audit(ctx, audit.ForRender(o.Images.Final)); err != nil || o.Failed(false) {
		return err
	}
	findings, err := o.file.Make(ctx, o.tools, overlay.Run{Parts: parts, Edited: o.Edited, Policy: o.policy})
	o.Add(findings...)
	return err
}

// parseSources reports a source that is not YAML, which would otherwise only seem to be missing.
func (o overlayRun) parseSources(ctx context.Context) (err error) {
	o.Result, err = pipeline.Run(ctx, o.how.Sources.reader.Inputs, pipeline.Options{Policy: &policy.Policy{}})
	if err == nil {
		o.Findings = slices.DeleteFunc(o.Findings,
			func(f report.Finding) bool { return f.Check != report.Syntax && f.Check != report.Limit })
	}
	return err
}

// render returns the folder's objects, and then its releases.
func (o overlayRun) render(ctx context.Context) ([]*gitops.Part, error) {
	built, err := o.file.BuildFolder(ctx, o.tools)
	if err != nil {
		return nil, err
	}
	var folder Manifests
	if err := folder.Read(source.KustomizationStream, bytes.NewReader(built)); err != nil {
		return nil, err
	}
	walk := gitops.Options{
		Progress: o.how.Progress,
		Sources:  o.how.Sources.reader.Inputs,
		Overlay:  func(one *gitops.Part) ([]source.Input, error) { return o.filtered(ctx, one) },
	}
	return gitops.Render(ctx, gitops.Part{Inputs: folder.reader.Inputs, Namespace: o.options.Namespace}, o.tools, walk)
}

// filtered drops the findings, which the run of all parts gives again.
func (o overlayRun) filtered(ctx context.Context, one *gitops.Part) (inputs []source.Input, err error) {
	alone := *o.run
	alone.parts = []*part{{Part: *one, policy: o.policy, lockFile: o.lockFile}}
	if err := alone.applyLocked(ctx, o.options, overlayCall()); err != nil {
		return nil, err
	}
	o.resolver.Pause()
	for i := range one.Inputs {
		inputs = append(inputs, one.Inputs[i].WithEdits(alone.Edited))
	}
	return inputs, nil
}
