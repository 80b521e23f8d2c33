package pipeline

import (
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/jobs"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Result is what a run found, and how its inputs change.
type Result struct {
	report.Report
	Images images.Inventory
	// jobsWithoutTTL places the plain Jobs that nothing gives a TTL or denies one.
	jobsWithoutTTL []report.Place
	// HidesImages is set if a release is not rendered, so that the run may not know every image in use.
	HidesImages bool
	// LacksAnswer is set if a release fails the run because a chart repository gave no answer.
	LacksAnswer bool
	// Edited lists the documents that change, in order.
	Edited []streams.Edited
	// SplitLists counts the Lists that were read item by item, and SkippedCRDs the CRDs left unparsed.
	SplitLists, SkippedCRDs int

	enforced *policy.Enforced
}

// Add is the report's, and marks the findings that the enforced layer holds.
func (result *Result) Add(findings ...report.Finding) {
	for _, f := range findings {
		if result.enforced != nil && result.enforced.Holds(f) {
			f = result.enforced.Attribute(f)
		}
		result.Report.Add(f)
	}
}

// collect takes the parts in order, and then reports on what spans them.
func (result *Result) collect(runs []run) {
	scopes := []*matchScope{newMatchScope(&runs[0])}
	for i := range runs {
		r, within := &runs[i], scopes[0]
		if r.Sidecar != "" {
			within = newMatchScope(r)
			scopes = append(scopes, within)
		}
		result.collectPart(r, within)
	}
	result.checkScopes(scopes)
	if result.jobsWithoutTTL != nil {
		result.Add(report.Finding{
			Check: report.JobTTLRerun, Severity: report.Note, Place: result.jobsWithoutTTL[0],
			Message: jobs.WithoutTTLAdvice(result.JobsWithoutTTL()),
		})
	}
	if len(result.Findings) == 0 {
		result.Findings = nil
	}
}

// JobsWithoutTTL returns the names of the plain Jobs that nothing gives a TTL or denies one, unique and sorted.
func (result *Result) JobsWithoutTTL() (names []string) {
	for _, job := range result.jobsWithoutTTL {
		names = append(names, job.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (result *Result) collectPart(r *run, within *matchScope) {
	result.SplitLists += len(r.lists)
	result.SkippedCRDs += int(r.skippedCRDs.Load())
	before := len(result.Findings)
	for _, in := range r.Inputs {
		result.Add(in.Faults...)
	}
	within.add(r)
	var findings, edited int
	for i := range r.tasks {
		t := &r.tasks[i]
		findings += len(t.findings)
		if t.list == nil && t.splices != nil {
			edited++
		}
		result.LacksAnswer = result.LacksAnswer || t.lacksAnswer
	}
	result.Findings = slices.Grow(result.Findings, findings)
	result.Edited = slices.Grow(result.Edited, edited)
	for rest := r.tasks; len(rest) > 0; {
		count := 1
		if list := rest[0].list; list != nil {
			count = len(list.Items)
		}
		result.collectDocument(rest[:count])
		rest = rest[count:]
	}
	if r.valuesLeft.Load() < 0 {
		message := fmt.Sprintf("the input is past the limit of %d values that aliases may add to what objects and "+
			"lookup read; write fewer aliases and merge keys", MaxAliasValues)
		place := report.Place{Release: r.Inputs[0].Release}
		result.Add(report.Finding{Check: report.Limit, Severity: report.Error, Message: message, Place: place})
	}
	own := report.Report{Findings: result.Findings[before:]}
	within.isUnreadable = within.isUnreadable || own.Has(report.Syntax, report.Limit)
}

// collectDocument takes the tasks of one document, so that a List gives the same however it was read.
func (result *Result) collectDocument(tasks []task) {
	first := &tasks[0]
	edited := streams.Edited{Input: first.input, Document: first.document()}
	var previous report.Finding
	add := func(findings []report.Finding) {
		for _, f := range findings {
			if f != previous {
				result.Add(f)
			}
			previous = f
		}
	}
	if first.list != nil {
		// To grow this by appending would leave several times its size in garbage.
		count := 0
		for i := range tasks {
			count += len(tasks[i].splices)
		}
		edited.Splices = slices.Grow(edited.Splices, count)
	}
	for i := range tasks {
		t := &tasks[i]
		add(t.findings)
		shiftMarks(t.splices, len(edited.Changes))
		edited.Splices = appendOrTake(edited.Splices, t.splices)
		edited.Changes = appendOrTake(edited.Changes, t.changes)
		edited.HasSecret = edited.HasSecret || t.hasSecret
		result.Exemptions = append(result.Exemptions, t.exemptions...)
		result.Images.Add(&t.inventory)
		result.jobsWithoutTTL = append(result.jobsWithoutTTL, t.jobsWithoutTTL...)
		result.HidesImages = result.HidesImages || t.hidesImages
		result.Releases.Total += t.releases.Total
		result.Releases.Rendered += t.releases.Rendered
	}
	for i := range tasks {
		add(tasks[i].verdicts)
		tasks[i].outcome = outcome{}
	}
	if first.list != nil && first.list.hasBadItem.Load() {
		tooLarge := first.input.Finding(*edited.Document, edited.Document.CheckSize())
		tooLarge.Message += ", so each of its items must parse alone, with no alias to another"
		result.Add(tooLarge)
	}
	result.Changes = append(result.Changes, edited.Changes...)
	if edited.Splices != nil {
		result.Edited = append(result.Edited, edited)
	}
}

// appendOrTake avoids a copy where a document is one task.
func appendOrTake[T any](all, more []T) []T {
	if all == nil {
		return more
	}
	return append(all, more...)
}

func shiftMarks(splices []yamledit.Splice, by int) {
	if by == 0 {
		return
	}
	for i := range splices {
		// Splices may share their marks.
		marks := slices.Clone(splices[i].Marks)
		for j := range marks {
			marks[j] += by
		}
		splices[i].Marks = marks
	}
}
