package pipeline

import (
	"slices"
	"sync/atomic"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/resolve"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/guard"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/jobs"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/review"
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
	input *source.Input
	text  *yamledit.Document
	list  *splitList
	outcome
}

func newTask(in *source.Input, text *yamledit.Document, list *splitList) task {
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
	// runsAlways is set for a long-running workload, under KeepImages.
	runsAlways bool
	// isLeftHook is set under LeavesHooks. It holds for all objects of a document, or for none.
	isLeftHook bool
	*details
}

type details struct {
	changes    []report.Change
	exemptions []report.Exemption
	matched    []*policy.Scope
	inventory  images.Inventory
	plainJobs  []string
	open       []lookup.Request
	held       []*checks.Held
	// verdicts are the findings about held, once all objects are known.
	verdicts []report.Finding
}

// noDetails is shared, and never written to.
var noDetails details

func (d *details) isEmpty() bool {
	return len(d.changes)+len(d.exemptions)+len(d.inventory.Final)+len(d.matched)+len(d.inventory.Listed)+len(d.plainJobs)+len(d.open)+len(d.held) == 0
}

// attempt is one go at a task.
type attempt struct {
	*run
	outcome   outcome
	details   details
	log       review.Log
	questions *resolve.Questions
	data      yamledit.SharedData
}

func (r *run) process(t *task) {
	if t.list != nil && t.list.needsWholeParse() {
		return
	}
	a := attempt{run: r, log: review.Log{File: t.input.Name, KeepChanges: r.KeepChanges}, questions: r.Resolver.Questions()}
	a.edit(t)
	if a.questions.Open != nil {
		t.outcome = outcome{details: &details{open: a.questions.Open}}
		return
	}
	if a.details.held != nil && r.valuesLeft.Add(-int64(a.data.Values)) < 0 {
		a.details.held = nil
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
	for _, object := range t.objectsIn(tree, a.Namespace) {
		a.applyPolicy(object)
	}
	if a.questions.Open != nil {
		return
	}
	a.outcome.splices, err = tree.Splices()
	if err != nil {
		refusal := t.input.Finding(*t.document(), err)
		refusal.Check = report.UnsafeEdit
		a.log.Findings = append(a.log.Findings, refusal)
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

// subject gathers what selectors ask of an object, before any rule runs.
func (r *run) subject(object *manifest.Object) manifest.Subject {
	subject := manifest.Subject{Object: object, Former: jobs.FormerName(object, r.Policy)}
	if r.selectsByContainer {
		subject.Containers = locate.Containers(subject, r.Policy)
	}
	return subject
}

func (a *attempt) applyPolicy(object *manifest.Object) {
	first := a.startLook(a.subject(object))
	first.isLocalConfig = a.AsFunction && object.IsLocalConfig()
	if !first.isLocalConfig {
		a.applyMerged(&first)
	}
	if a.Policy.Enforced != nil && a.questions.Open == nil {
		a.enforce(first)
	}
	slices.SortStableFunc(a.log.Findings[first.findings:], func(x, y report.Finding) int { return x.Line - y.Line })
}

// applyMerged runs the rules and checks of all layers together.
func (a *attempt) applyMerged(look *firstLook) {
	object := look.Object
	a.outcome.objects++
	a.outcome.isLeftHook = a.LeavesHooks && object.IsHelmHook()
	a.outcome.hasSecret = a.outcome.hasSecret || object.IsSecret()
	r := &review.Review{Subject: look.Subject, Policy: a.Policy, Log: &a.log}
	checks.Identity(r)

	job := jobs.Of(r)
	sites := locate.Find(r, a.wantsSuspects)
	var plan *images.Plan
	if a.outcome.isLeftHook {
		plan = a.rules.PlanHook(r, sites, a.questions)
	} else {
		plan = a.rules.Plan(r, sites, job != nil && job.KeepsImages(), a.questions)
	}
	if a.questions.Open != nil {
		return
	}

	plan.CarryOut()
	if a.Policy.Enforced != nil {
		look.unsettled = plan.Unsettled()
	}
	guard.Label(r)
	switch {
	case job == nil:
	case a.outcome.isLeftHook:
		job.Leave()
	default:
		job.Finish(jobs.Surroundings{UnderGitOps: a.UnderGitOps, IsMirrored: plan.IsMirrored(), Generated: a.generated})
	}
	if a.KeepImages {
		plan.TakeInventory(&a.details.inventory)
		a.outcome.runsAlways = a.outcome.runsAlways || slices.ContainsFunc(sites, func(s locate.Site) bool { return s.Pod != nil && s.Pod.Runs == policy.RunsAlways })
		if job != nil && job.IsPlain {
			a.details.plainJobs = append(a.details.plainJobs, job.Name)
		}
	}

	checks.Rendering(r, a.log.Findings[look.findings:])
	checks.Immutable(r)
	checks.Labels(r)
	if held := checks.Require(r, &a.data); held != nil {
		a.details.held = append(a.details.held, held)
	}
}
