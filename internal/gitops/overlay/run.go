package overlay

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/gitops/flux"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Make builds the folder, renders its releases, applies the run's policy, and gives the file its text.
// It leaves the run with its findings. If one of them is an error, the file must not be written.
func (f *File) Make(ctx context.Context, r *run.Run, walk gitops.Walk) error {
	if err := checkSyntax(ctx, r, walk.Sources); err != nil || r.Failed(false) {
		return err
	}
	built, err := walk.Builder.Kustomize(ctx, kustomize.Build{Folder: f.folder})
	if err != nil {
		return err
	}
	var folder streams.Reader
	if err := folder.Read(streams.KustomizationStream, bytes.NewReader(built.Manifests)); err != nil {
		return err
	}
	walk.Kinds, walk.Policy = patchableKinds(), r.Policy
	// The patches carry the filter's edits, which may change a release's values.
	walk.Received = func(part run.Part) ([]streams.Input, error) { return filtered(ctx, *r, part) }
	results, err := walk.Render(ctx, folder.Inputs, r.Namespace)
	if err != nil {
		return err
	}
	r.Take(gitops.Parts(results)...)
	if err := r.ApplyTrusted(ctx); err != nil || r.Failed(false) {
		return err
	}
	return f.patch(ctx, walk.Builder, r, results)
}

// checkSyntax reports a source that is not YAML, which would otherwise only seem to be missing.
func checkSyntax(ctx context.Context, r *run.Run, sources []streams.Input) (err error) {
	if r.Result, err = pipeline.Run(ctx, sources, pipeline.Options{Policy: &policy.Policy{}}); err == nil {
		r.Findings = slices.DeleteFunc(r.Findings,
			func(f report.Finding) bool { return f.Check != report.Syntax && f.Check != report.Limit })
	}
	return err
}

// filtered drops the findings, which the run of all parts gives again.
func filtered(ctx context.Context, alone run.Run, part run.Part) (inputs []streams.Input, err error) {
	alone.Take(part)
	if err := alone.Apply(ctx); err != nil {
		return nil, err
	}
	alone.Resolver.Pause()
	for i := range part.Inputs {
		inputs = append(inputs, part.Inputs[i].WithEdits(alone.Edited))
	}
	return inputs, nil
}

// patchableKinds returns the kinds of release as an overlay sees them. Its patches reach only a HelmRelease's objects.
func patchableKinds() release.Kinds {
	kinds := slices.Clone(gitops.Kinds)
	for i := range kinds {
		if kinds[i].ReleaseKind == flux.HelmReleaseKind.ReleaseKind {
			kinds[i].Read = readPatchedRelease
			continue
		}
		kinds[i].Read, kinds[i].IsOutOfScope = nil, true
		kinds[i].WhyNotRendered = "deploys objects that this overlay does not reach; " +
			"give them an overlay or pinfloat's plugin of their own, and judge them with pinfloat check"
	}
	return kinds
}

// patchedRelease is a HelmRelease whose postRenderers will carry the filter's edits.
type patchedRelease struct {
	*flux.HelmRelease
	rendered *flux.Rendered
}

func readPatchedRelease(found release.Found) (release.Release, error) {
	read, err := flux.ReadHelmRelease(found)
	return &patchedRelease{HelmRelease: read}, err
}

// Identity differs for each object, since each needs patches of its own.
func (p *patchedRelease) Identity() string { return fmt.Sprintf("%p", p) }

func (p *patchedRelease) Render(ctx context.Context, renderer *release.Renderer) (_ []run.Part, err error) {
	if p.rendered, err = p.RenderChart(ctx, renderer); err == nil {
		err = p.rendered.CheckExactVersion()
	}
	if err != nil {
		return nil, err
	}
	parts, err := p.rendered.Parts(ctx)
	for i := range parts {
		parts[i].Bypass = nil
	}
	return parts, err
}
