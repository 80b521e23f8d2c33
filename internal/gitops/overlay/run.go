package overlay

import (
	"context"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Make renders the tree without the overlay's patches, applies the run's policy, and gives the overlay its files.
// It leaves the run with its findings. If one of them is an error, the overlay must not be written.
func (o *Overlay) Make(ctx context.Context, r *run.Run, walk gitops.Walk) error {
	if err := checkSyntax(ctx, r, walk.Sources); err != nil || r.Failed(false) {
		return err
	}
	// An edit of a release's values would stop its neighbours too, once it is out of date.
	r.LeavesReleases = true
	// The patches carry the filter's edits, which may change the ConfigMaps that a release reads.
	walk.Received = func(part run.Part) ([]streams.Input, error) { return filtered(ctx, *r, part) }
	walk.Policy = r.Policy
	t := &tree{Overlay: o, walk: walk, guesses: r.Host != pipeline.ArgoCD}
	results, err := t.render(ctx, r.Namespace)
	if err != nil {
		return err
	}
	r.Take(gitops.Parts(results)...)
	if err := r.ApplyTrusted(ctx); err != nil || r.Failed(false) {
		return err
	}
	return t.patch(ctx, r, results)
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
