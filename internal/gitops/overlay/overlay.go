// Package overlay turns the filter's edits into a kustomization that wraps the user's,
// for hosts that run no program. Each patch tests what it replaces, so that none outlives its object.
package overlay

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/build"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/gitops/flux"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// part is the work on the folder's own objects, or on one release. Either has one stream.
type part struct {
	run.Part
	// Flux and parent are nil for the folder.
	Flux   *flux.Rendered
	parent *part
	policy *policy.Policy
	log    object.Log
	// filtered is the filter's output. after holds its objects, in the order of before.
	filtered      streams.Input
	before, after []*manifest.Object
	objects       []*patched
	// secrets are those of the whole run.
	secrets []secretValue
	// own holds the part's patches. It is nil for a release that needs no edit.
	own []kustomize.Patch
}

// patch gives the file its text, from a run that has passed. It then
// has kustomize show that the patches do just what the filter does.
func (f *File) patch(ctx context.Context, builder build.Builder, r *run.Run, results []gitops.Result) error {
	parts := make([]part, len(results))
	for i, one := range results {
		log := object.Log{File: one.Inputs[0].Name, Release: one.Release}
		parts[i] = part{Part: one.Part, policy: r.Policy, log: log}
		if release, isRelease := one.From.(*patchedRelease); isRelease {
			parts[i].Flux, parts[i].parent = release.rendered, &parts[one.Parent]
		}
	}
	parallel.Each(ctx, parts, func(p *part) { p.read(r.Edited) })
	if err := cmp.Or(ctx.Err(), f.keepUnrendered(parts)); err != nil {
		return err
	}
	var secrets []secretValue
	for i := range parts {
		secrets = append(secrets, secretValuesIn(parts[i].before)...)
	}
	// A release's patches are an edit of the part that holds it, so the deepest come first.
	for i := range slices.Backward(parts) {
		p := &parts[i]
		p.secrets = secrets
		if p.parent == nil || slices.ContainsFunc(p.objects, func(one *patched) bool { return one.edits != nil }) {
			p.own = p.patches()
		}
		if p.parent != nil {
			p.parent.addRelease(p)
		}
	}
	f.text = []byte(head + f.settings + "resources:\n  - " + quote(f.resource) + "\n" + patchesText(parts[0].own))
	parallel.Each(ctx, parts, func(p *part) { p.verify(ctx, builder, f) })
	for i := range parts {
		r.Add(parts[i].log.Findings...)
	}
	return ctx.Err()
}

func (p *part) read(edited []streams.Edited) {
	input := &p.Inputs[0]
	p.filtered = input.WithEdits(edited)
	p.before = input.AllObjects(p.Namespace)
	p.after = p.filtered.AllObjects(p.Namespace)
	p.findEdits()
}

// patchable returns the objects that the part's patches will meet, apart from those that its guards leave out.
func (p *part) patchable() (objects []*manifest.Object) {
	if p.Flux == nil {
		return p.before
	}
	for _, stream := range p.Flux.Patchable {
		input := streams.NewInput(p.log.File, stream)
		objects = append(objects, input.AllObjects(p.Namespace)...)
	}
	return slices.DeleteFunc(objects, p.Flux.IsExcluded)
}

// excluded selects, by their annotations, all but the objects that patches meet and the host never deploys.
func (p *part) excluded() string {
	if p.Flux == nil {
		return manifest.LocalConfig + "!=true"
	}
	return p.Flux.ExcludesIdleHooks()
}

// report follows the policy's checks and exemptions.
func (p *part) report(check string, o *manifest.Object, format string, args ...any) {
	r := object.Context{SelectorTarget: manifest.SelectorTarget{Object: o}, Policy: p.policy, Log: &p.log}
	r.Report(check, object.At{Node: o.Node}, format, args...)
}

// refuseWhole fails the run for all of a release, or of the folder.
func (p *part) refuseWhole(about *part, format string, args ...any) {
	p.log.Findings = append(p.log.Findings, report.Finding{
		Check: report.UnsafeEdit, Severity: report.Error, Message: fmt.Sprintf(format, args...),
		Place: report.Place{Release: about.Release},
	})
}
