// Package report holds what a run of pinfloat says about manifests. The JSON
// forms of these types are those of the command's reports.
package report

import "slices"

// Severity says whether a finding fails the run.
type Severity string

// A warning fails the run only in strict mode, and a note never does.
const (
	Error Severity = "error"
	Warn  Severity = "warn"
	Note  Severity = "note"
)

// Place says where in the input something is. What is unknown is empty.
type Place struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Namespace  string `json:"namespace,omitempty"`
	Container  string `json:"container,omitempty"`
	// Path leads from the object to the field.
	Path string `json:"path,omitempty"`
	// Source is the chart's template, or else File.
	Source string `json:"source,omitempty"`
	// File is the input, and Line a line of it, not of the template.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Release is the object that has Argo CD or Flux deploy this one, as Kind/namespace/name.
	// Where clusters have equal names, it starts with its cluster's folder and a colon.
	Release string `json:"release,omitempty"`
	// Origin is set where File is not in the checkout, and a file there leads to the object.
	Origin Origin `json:"origin,omitzero"`
}

// Origin is a line of the manifest that an object is built from, or else of the release that renders it.
type Origin struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Finding is one thing wrong, or worth a warning or a note.
type Finding struct {
	// Check is the id of the check, or of the require entry.
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Place
	// EnforcedBy is the file that the finding comes from, if no other layer can lift it.
	EnforcedBy string `json:"enforcedBy,omitempty"`
}

// Fails reports an error, or with strict a warning.
func (f Finding) Fails(strict bool) bool { return f.Severity == Error || strict && f.Severity != Note }

// Change is one value that the policy rewrote or added.
type Change struct {
	Place
	// From is empty for an added value.
	From string `json:"from"`
	To   string `json:"to"`
	// Rule is the policy file and line that caused the change, or "built-in default".
	Rule string `json:"rule"`
}

// Exemption is an entry of exempt that applied to an object, or a container of it.
type Exemption struct {
	Place
	// From is what it was exempt from: images, jobs, discover, or the id of a check or require entry.
	From   string `json:"from"`
	Reason string `json:"reason"`
	// Rule is the entry's file and line.
	Rule string `json:"rule"`
}

// Report is all that a run found and changed, in the order of the input.
type Report struct {
	// Findings holds the errors and warnings.
	Findings   []Finding   `json:"findings"`
	Changes    []Change    `json:"changes"`
	Notes      []Finding   `json:"notes,omitempty"`
	Exemptions []Exemption `json:"exemptions,omitempty"`
	// Waiting is filled only by a run that locks.
	Waiting []Waiting `json:"waiting,omitempty"`
	// Releases is filled by the calls that can take them in.
	Releases Releases `json:"-"`
	// Base is set for a run that is compared with an earlier Git revision.
	Base Base `json:"base,omitzero"`
}

// Base counts the findings that a report leaves out, because an earlier Git revision has them too.
type Base struct {
	Revision string `json:"revision"`
	Findings int    `json:"findings"`
	// Fault is why that revision does not render at all, or empty.
	Fault string `json:"fault,omitempty"`
}

// Releases counts the objects that have Argo CD or Flux deploy others, and those of them that the run has rendered.
type Releases struct{ Rendered, Total int }

// Add files each finding by its severity.
func (r *Report) Add(findings ...Finding) {
	for _, f := range findings {
		if f.Severity == Note {
			r.Notes = append(r.Notes, f)
		} else {
			r.Findings = append(r.Findings, f)
		}
	}
}

// Has reports whether one of these checks has an error or a warning.
func (r Report) Has(checks ...string) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return slices.Contains(checks, f.Check) })
}

// Failed reports whether there is an error, or with strict a warning.
func (r Report) Failed(strict bool) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Fails(strict) })
}
