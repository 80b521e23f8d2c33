package pipeline

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/images"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Result is what a run found, and how to write its output.
type Result struct {
	report.Report
	Images    []images.Image
	PlainJobs []string
	Inputs    []Input
	// Edited lists the documents that change, in order.
	Edited []Edited
}

// Edited is the change to one document.
type Edited struct {
	Input    *Input
	Document *yamledit.Document
	Splices  []yamledit.Splice
	// Changes is what the splices' marks index.
	Changes   []report.Change
	HasSecret bool
}

func (result *Result) collect(tasks []task, r *run) {
	var objects, findings, edited int
	for i := range tasks {
		objects, findings, edited = objects+int(tasks[i].objects), findings+len(tasks[i].findings), edited+min(len(tasks[i].splices), 1)
	}
	result.Findings, result.Edited = slices.Grow(result.Findings, findings), slices.Grow(result.Edited, edited)
	matched := map[*policy.Scope]bool{}
	for i := range tasks {
		t := &tasks[i]
		result.Add(slices.Compact(t.findings)...)
		result.Changes = append(result.Changes, t.changes...)
		result.Images = append(result.Images, t.images...)
		result.PlainJobs = append(result.PlainJobs, t.plainJobs...)
		if t.splices != nil {
			result.Edited = append(result.Edited, Edited{t.input, t.doc, t.splices, t.changes, t.hasSecret})
		}
		for _, scope := range t.matched {
			matched[scope] = true
		}
		t.outcome = outcome{}
	}
	switch {
	case result.Has(checkid.Syntax, checkid.Limit):
		// What a broken document would have matched is unknown.
	case objects > 0:
		result.Add(unmatchedEntries(r.Policy, matched)...)
		result.Add(unusedEntries(r.Policy, r.rules, matched)...)
	case r.NeedObjects:
		result.Findings = append(result.Findings, report.Finding{Check: checkid.NoObjects, Severity: report.Error,
			Message: "the input has no objects; the command that made it probably failed (--allow-empty accepts this)"})
	}
}

// Add files each finding by its severity.
func (result *Result) Add(findings ...report.Finding) {
	for _, f := range findings {
		if f.Severity == report.Note {
			result.Notes = append(result.Notes, f)
		} else {
			result.Findings = append(result.Findings, f)
		}
	}
}

// Has reports whether one of these checks has a finding.
func (result *Result) Has(checks ...string) bool {
	return slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return slices.Contains(checks, f.Check) })
}

// Failed reports whether a finding is an error, or with strict whether there is any.
func (result *Result) Failed(strict bool) bool {
	return slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return strict || f.Severity == report.Error })
}
