package pipeline

import (
	"sync/atomic"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// splitList is a document that this run reads item by item.
type splitList struct {
	*manifest.List
	document   *yamledit.Document
	hasBadItem atomic.Bool
}

// needsWholeParse reports an item that does not parse alone. Only the whole can
// tell a fault from a shared anchor, if it is not too large to try.
func (l *splitList) needsWholeParse() bool {
	return l.hasBadItem.Load() && l.document.CheckSize() == nil
}

// task is one document, or one item of list, and what became of it.
type task struct {
	input *streams.Input
	text  *yamledit.Document
	list  *splitList
	outcome
}

func newTask(in *streams.Input, text *yamledit.Document, list *splitList) task {
	return task{input: in, text: text, list: list, outcome: outcome{details: &noDetails}}
}

// document is the one that the task is, or is part of.
func (t *task) document() *yamledit.Document {
	if t.list != nil {
		return t.list.document
	}
	return t.text
}

// outcome is all that is kept of a task once its tree is dropped. There is
// one for every task, so what most runs do not need is kept apart.
type outcome struct {
	findings  []report.Finding
	splices   []yamledit.Splice
	objects   int32
	hasSecret bool
	// isLeftHook is set for a hook that Helm 3 will not pass on. It holds for all objects of a document, or for none.
	isLeftHook bool
	// lacksRelease is set for a release that fails the run because it is not rendered,
	// and lacksAnswer if a chart repository is the cause.
	lacksRelease, lacksAnswer bool
	// hidesImages is set for a release that is not rendered, even if that does not fail the run.
	hidesImages bool
	*details
}

type details struct {
	changes        []report.Change
	exemptions     []report.Exemption
	matched        []*policy.Scope
	inventory      images.Inventory
	releases       report.Releases
	jobsWithoutTTL []report.Place
	pending        []lookup.Request
	deferred       []*checks.DeferredObject
	// verdicts are the findings about the deferred objects, once all objects are known.
	verdicts []report.Finding
}

// noDetails is shared, and never written to.
var noDetails details

func (d *details) isEmpty() bool {
	return len(d.changes)+len(d.exemptions)+len(d.inventory.Final)+len(d.matched)+len(d.inventory.Listed)+
		d.releases.Total+len(d.jobsWithoutTTL)+len(d.pending)+len(d.deferred) == 0
}

// attempt is one go at a task.
type attempt struct {
	*run
	outcome outcome
	details details
	log     object.Log
	batch   *lookups.Lookups
	data    yamledit.SharedData
	// keepsImages fills the inventory.
	keepsImages bool
	// release is nil unless the object at hand is one.
	release *checks.Release
}

func (r *run) process(t *task) {
	if t.list != nil && t.list.needsWholeParse() {
		return
	}
	a := attempt{run: r, batch: r.Resolver.Lookups(), keepsImages: r.Keep&Images != 0}
	a.log = object.Log{File: t.input.Name, Release: t.input.Release, KeepChanges: r.Keep&Changes != 0}
	if t.input.Provenance != (streams.Provenance{}) {
		a.log.OriginOf = t.input.OriginOf
	}
	a.edit(t)
	if a.batch.Pending != nil {
		t.outcome = outcome{details: &details{pending: a.batch.Pending}}
		return
	}
	if a.details.deferred != nil && r.valuesLeft.Add(-int64(a.data.Values)) < 0 {
		a.details.deferred = nil
	}
	a.details.changes = a.log.Changes
	a.details.exemptions = a.log.Exemptions
	a.details.matched = a.log.Matched
	t.outcome = a.outcome
	t.findings = a.log.Findings
	t.details = &noDetails
	if !a.details.isEmpty() {
		t.details = new(a.details)
	}
}

func (a *attempt) edit(t *task) {
	// CRDs are most of many charts' bytes, and hold nothing to rewrite.
	if a.skipsCRDs && t.list == nil {
		if crd := manifest.CRDIdentity(*t.text); crd != nil {
			a.skippedCRDs.Add(1)
			a.applyPolicy(crd)
			return
		}
	}
	tree, err := yamledit.Parse(*t.text)
	if err != nil {
		if t.list != nil {
			t.list.hasBadItem.Store(true)
		}
		a.log.Findings = append(a.log.Findings, t.input.Finding(*t.document(), err))
		return
	}
	for _, o := range t.objectsIn(tree, a.Namespace) {
		a.applyPolicy(o)
	}
	if a.batch.Pending != nil {
		return
	}
	a.outcome.splices, err = tree.Splices()
	if err != nil {
		refusal := t.input.Finding(*t.document(), err)
		refusal.Check = report.UnsafeEdit
		a.log.Findings = append(a.log.Findings, refusal)
		return
	}
	if err := a.compareReadings(t, tree); err != nil {
		a.log.Findings = append(a.log.Findings, t.input.Finding(*t.document(), err))
	}
}

func (t *task) objectsIn(tree *yamledit.Tree, namespace string) []*manifest.Object {
	switch {
	case t.list != nil:
		return t.list.Objects(tree.Root(), namespace)
	case t.text == &t.input.Documents[0] && manifest.IsPullReport(tree.Root()):
		return nil
	}
	return manifest.Objects(*t.text, tree.Root(), namespace)
}
