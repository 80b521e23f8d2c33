// Package overlay turns the filter's edits into a kustomization that wraps the user's,
// for hosts that run no program. Each patch tests what it replaces, so that none outlives its object.
package overlay

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/host/gitops"
	"github.com/pinfloat/pinfloat/internal/host/kustomize"
	"github.com/pinfloat/pinfloat/internal/host/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Run is a run of the filter that has passed.
type Run struct {
	// Parts has the folder's objects first, and each release after the part that holds it.
	Parts  []*gitops.Part
	Edited []source.Edited
	Policy *policy.Policy
}

// part is the work on the folder's own objects, or on one release. Either has one stream.
type part struct {
	*gitops.Part
	policy *policy.Policy
	log    object.Log
	// filtered is the filter's output. after holds its objects, in the order of before.
	filtered      source.Input
	before, after []*manifest.Object
	objects       []*patched
	// secrets are those of the whole run.
	secrets []secretValue
	// own holds the part's patches. It is nil for a release that needs no edit.
	own []kustomize.Patch
}

// Make gives the file its text, once kustomize has shown that the patches do just what the filter does.
// If a finding is an error, the file must not be written.
func (f *File) Make(ctx context.Context, tools *release.Tools, run Run) (findings []report.Finding, err error) {
	parts := make([]part, len(run.Parts))
	byPart := map[*gitops.Part]*part{}
	for i, one := range run.Parts {
		parts[i] = part{Part: one, policy: run.Policy, log: object.Log{File: one.Inputs[0].Name, Release: one.Release}}
		byPart[one] = &parts[i]
	}
	parallel.Each(ctx, parts, func(p *part) { p.read(run.Edited) })
	if err := cmp.Or(ctx.Err(), f.keepUnrendered(parts, byPart)); err != nil {
		return nil, err
	}
	var secrets []secretValue
	for i := range parts {
		secrets = append(secrets, secretValuesIn(parts[i].before)...)
	}
	// A release's patches are an edit of the part that holds it, so the deepest come first.
	for i := range slices.Backward(parts) {
		p := &parts[i]
		p.secrets = secrets
		if p.Parent == nil || slices.ContainsFunc(p.objects, func(one *patched) bool { return one.edits != nil }) {
			p.own = p.patches()
		}
		if p.Parent != nil {
			byPart[p.Parent].addRelease(p)
		}
	}
	f.text = f.textWith(f.resource, parts[0].own)
	parallel.Each(ctx, parts, func(p *part) { p.verify(ctx, tools, f) })
	for i := range parts {
		findings = append(findings, parts[i].log.Findings...)
	}
	return findings, ctx.Err()
}

func (p *part) read(edited []source.Edited) {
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
		input := source.NewInput(p.log.File, stream)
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
