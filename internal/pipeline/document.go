package pipeline

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/checks"
	"github.com/pinfloat/pinfloat/internal/images"
	"github.com/pinfloat/pinfloat/internal/jobs"
	"github.com/pinfloat/pinfloat/internal/locate"
	"github.com/pinfloat/pinfloat/internal/manifest"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/review"
	"github.com/pinfloat/pinfloat/internal/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// outcome is all that is kept of a document once its tree is dropped. There is
// one for every document, so what most runs do not need is kept apart.
type outcome struct {
	findings  []report.Finding
	splices   []yamledit.Splice
	objects   int32
	hasSecret bool
	*details
}

type details struct {
	changes    []report.Change
	matched    []*policy.Scope
	images     []images.Image
	plainJobs  []string
	questions  []string
	conditions []checks.Condition
	// data holds the objects for expressions that read the whole input.
	data []any
}

// noDetails is shared, and never written to.
var noDetails details

func (d *details) isEmpty() bool {
	return len(d.changes)+len(d.matched)+len(d.images)+len(d.plainJobs)+len(d.questions)+len(d.conditions)+len(d.data) == 0
}

func newRun(options Options) *run {
	return &run{
		Options:  options,
		rules:    images.NewRules(options.Policy, options.Digests, options.KeepImages),
		skipCRDs: !options.ParseAll && !options.Policy.MayRead(manifest.CRDGroup, manifest.CRDKind),
	}
}

func (r *run) process(t *task) {
	log := &review.Log{File: t.input.Name, KeepChanges: r.KeepChanges}
	t.outcome = outcome{details: &details{}}
	r.edit(t, log)
	if t.findings, t.changes, t.matched = log.Findings, log.Changes, log.Matched; t.isEmpty() {
		t.details = &noDetails
	}
}

func (r *run) edit(t *task, log *review.Log) {
	// CRDs are most of many charts' bytes, and hold nothing to rewrite.
	if r.skipCRDs {
		if crd := manifest.CRDIdentity(*t.doc); crd != nil {
			r.review(t, log, crd)
			return
		}
	}
	tree, err := yamledit.Parse(*t.doc)
	if err != nil {
		log.Findings = append(log.Findings, t.input.fault(*t.doc, err))
		return
	}
	if t.doc == &t.input.Documents[0] && manifest.IsPullReport(tree.Root()) {
		return
	}
	for _, object := range manifest.Objects(*t.doc, tree.Root(), r.Namespace) {
		r.review(t, log, object)
	}
	if t.questions != nil {
		return
	}
	if t.splices, err = tree.Splices(); err != nil {
		fault := t.input.fault(*t.doc, err)
		fault.Check = checkid.UnsafeEdit
		log.Findings = append(log.Findings, fault)
	}
}

func (r *run) review(t *task, log *review.Log, object *manifest.Object) {
	t.objects++
	t.hasSecret = t.hasSecret || object.IsSecret()
	first := len(log.Findings)
	rv := &review.Review{Object: object, Policy: r.Policy, Log: log}
	checks.Identity(rv)

	job := jobs.Of(rv)
	sites := locate.Find(rv, r.KeepImages)
	applied := r.rules.Apply(rv, sites, job != nil && job.KeepsImages())
	if applied.Questions != nil {
		t.questions = append(t.questions, applied.Questions...)
		return
	}
	t.images = append(t.images, applied.Listed...)
	if job != nil {
		job.Finish(r.UnderGitOps, applied.Mirrored)
		if job.IsPlain && r.KeepImages {
			t.plainJobs = append(t.plainJobs, job.Name)
		}
	}

	checks.Rendering(rv, log.Findings[first:])
	checks.Immutable(rv)
	checks.Labels(rv)
	conditions, data := checks.Require(rv)
	if t.conditions = append(t.conditions, conditions...); data != nil {
		t.data = append(t.data, data)
	}
	slices.SortStableFunc(log.Findings[first:], func(a, b report.Finding) int { return a.Line - b.Line })
}
