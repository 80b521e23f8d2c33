// Package overlay turns the filter's edits into kustomize's patches, for hosts that run no program. They start at
// the root, and each Flux Kustomization and HelmRelease hands those for its own objects down as its last ones.
// Each patch tests what it replaces, so that none outlives its object.
package overlay

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// part is the work on the objects of one build or one chart, which are one stream.
type part struct {
	run.Part
	*patching
	// At most one of these is set. Patches reach no part that has neither, and none below it.
	build *build
	chart *chart
	// parent is nil for the root.
	parent   *part
	children []*part
	log      object.Log
	// filtered is the filter's output.
	filtered streams.Input
	// objects is nil until the part is known to need patches.
	objects []*patched
	// images holds the entries that a Kustomization's images get.
	images []string
}

// patching is what all parts share.
type patching struct {
	*tree
	ctx     context.Context
	run     *run.Run
	parts   []*part
	secrets []secretValue
	// onDisk is nil until it is read. failure is that of the first build that gives a part's objects.
	onDisk  *former
	failure error
}

// patch gives the overlay its files, from a run that has passed. It then
// has kustomize show that the patches do just what the filter does.
func (t *tree) patch(ctx context.Context, r *run.Run, results []gitops.Result) (err error) {
	if t.root == nil {
		return fmt.Errorf("the Kustomization %s is the root, and no overlay can be written while it is not rendered",
			t.owner.Name)
	}
	all := &patching{tree: t, ctx: ctx, run: r, secrets: secretValuesIn(t.walk.Sources)}
	root := all.addParts(results)
	for _, p := range all.parts {
		if p.isEdited() {
			p.findEdits()
		}
	}
	root.refuseGuessedImages()
	if err := all.keepUnrendered(); err != nil {
		return err
	}
	t.texts = root.files()
	if all.failure != nil {
		return all.failure
	}
	all.refuseLoops()
	if !slices.ContainsFunc(all.parts, (*part).hasFailed) {
		root.verifyRoot()
	}
	for _, p := range all.parts {
		r.Add(p.log.Findings...)
	}
	if t.isComponent && !t.root.listsOverlay {
		t.ToAdd, err = t.howToList()
	}
	return cmp.Or(ctx.Err(), err)
}

// addParts returns the root. The part that holds only its Kustomization is left out.
func (all *patching) addParts(results []gitops.Result) (root *part) {
	parts := make([]*part, len(results))
	for i, one := range results {
		input := &one.Inputs[0]
		p := &part{Part: one.Part, patching: all, filtered: input.WithEdits(all.run.Edited)}
		p.log = object.Log{File: input.Name, Release: one.Release, OriginOf: input.OriginOf}
		p.build, _ = one.From.(*build)
		p.chart, _ = one.From.(*chart)
		switch parts[i] = p; {
		case i == 0 && all.owner != nil:
			continue
		case i == 0, p.build == all.root:
			p.build, root = all.root, p
		default:
			p.parent = parts[one.Parent]
			p.parent.children = append(p.parent.children, p)
		}
		all.parts, all.secrets = append(all.parts, p), append(all.secrets, secretValuesIn(one.Inputs)...)
	}
	return root
}

// refuseLoops reports a release with patches that deploys its own object again, which would take them away.
func (all *patching) refuseLoops() {
	for _, p := range all.parts {
		for id, rendering := range p.Releases.Renderings {
			for upper := p; rendering.IsRepeat && upper.parent != nil; upper = upper.parent {
				if upper.ID.Name == id.Name && upper.needsPatches() {
					upper.refuse("it deploys its own object again, without its patches; " +
						"list that object in one folder only")
				}
			}
		}
	}
}

func (p *part) isEdited() bool { return string(p.filtered.Text) != string(p.Inputs[0].Text) }

func (p *part) isReached() bool {
	return (p.build != nil || p.chart != nil) && (p.parent == nil || p.parent.isReached())
}

func (p *part) hasFailed() bool {
	return slices.ContainsFunc(p.log.Findings, func(f report.Finding) bool { return f.Severity == report.Error })
}

// report follows the policy's checks and exemptions.
func (p *part) report(check string, o *manifest.Object, format string, args ...any) {
	r := object.Context{SelectorTarget: manifest.SelectorTarget{Object: o}, Policy: p.run.Policy, Log: &p.log}
	r.Report(check, object.At{Node: o.Node}, format, args...)
}

// refuse fails the run for the whole part, whatever the policy exempts.
func (p *part) refuse(format string, args ...any) {
	finding := report.Finding{
		Check: report.UnsafeEdit, Severity: report.Error, Message: fmt.Sprintf(format, args...),
		Place: report.Place{Release: p.Release, Origin: p.Inputs[0].Origin},
	}
	if !slices.Contains(p.log.Findings, finding) {
		p.log.Findings = append(p.log.Findings, finding)
	}
}
