package pipeline

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/checks"
	"github.com/pinfloat/pinfloat/internal/images"
	"github.com/pinfloat/pinfloat/internal/jobs"
	"github.com/pinfloat/pinfloat/internal/locate"
	"github.com/pinfloat/pinfloat/internal/manifest"
	"github.com/pinfloat/pinfloat/internal/review"
	"github.com/pinfloat/pinfloat/internal/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// outcome is all that is kept of a document once its tree is dropped.
type outcome struct {
	log        review.Log
	splices    []yamledit.Splice
	images     []images.Image
	plainJobs  []string
	questions  []string
	conditions []checks.Condition
	// data holds the objects for expressions that read the whole input.
	data      []any
	objects   int
	hasSecret bool
}

func newRun(options Options) *run {
	return &run{
		Options:  options,
		rules:    images.NewRules(options.Policy, options.Digests, options.KeepImages),
		skipCRDs: !options.ParseAll && !options.Policy.MayRead(manifest.CRDGroup, manifest.CRDKind),
	}
}

func (r *run) process(t *task) {
	t.outcome = outcome{log: review.Log{File: t.input.Name, KeepChanges: r.KeepChanges}}
	// CRDs are most of many charts' bytes, and hold nothing to rewrite.
	if r.skipCRDs && !t.joined {
		if crd := manifest.CRDIdentity(*t.doc); crd != nil {
			r.review(t, crd)
			return
		}
	}
	tree, err := yamledit.Parse(*t.doc)
	if err != nil {
		t.log.Findings = append(t.log.Findings, t.input.fault(*t.doc, err))
		return
	}
	for _, object := range manifest.Objects(*t.doc, tree.Root(), r.Namespace) {
		r.review(t, object)
	}
	if t.questions != nil {
		return
	}
	if t.joined {
		tree.ExpectMore()
	}
	if t.splices, err = tree.Splices(); err != nil {
		fault := t.input.fault(*t.doc, err)
		fault.Check = checkid.UnsafeEdit
		t.log.Findings = append(t.log.Findings, fault)
	}
}

func (r *run) review(t *task, object *manifest.Object) {
	t.objects++
	t.hasSecret = t.hasSecret || object.IsSecret()
	first := len(t.log.Findings)
	rv := &review.Review{Object: object, Policy: r.Policy, Log: &t.log}
	checks.Identity(rv)

	job := jobs.Of(rv)
	sites := locate.Find(rv, r.KeepImages)
	listed, questions := r.rules.Apply(rv, sites, job != nil && job.KeepsImages())
	t.images, t.questions = append(t.images, listed...), append(t.questions, questions...)
	if job != nil {
		if job.Finish(r.UnderGitOps); job.IsPlain && r.KeepImages {
			t.plainJobs = append(t.plainJobs, job.Name)
		}
	}

	checks.Rendering(rv, t.log.Findings[first:])
	conditions, data := checks.Require(rv)
	if t.conditions = append(t.conditions, conditions...); data != nil {
		t.data = append(t.data, data)
	}
	slices.SortStableFunc(t.log.Findings[first:], func(a, b report.Finding) int { return a.Line - b.Line })
}
