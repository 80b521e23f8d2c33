// Package review is what every rule works through: it answers the policy's
// questions about one object, and records findings and edits. It touches no bytes.
package review

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Withheld stands in for a value that is not known to be safe to show.
const Withheld = "(withheld)"

// Log collects what the reviews of one document record.
type Log struct {
	File string
	// KeepChanges fills Exemptions, and Changes, which an edit's mark is an index of.
	KeepChanges bool
	Findings    []report.Finding
	Changes     []report.Change
	Exemptions  []report.Exemption
	// Matched lists the signatures entries, and the entries with mustMatch, that found something.
	Matched []*policy.Scope
}

// Review is the work on one object.
type Review struct {
	manifest.Subject
	Policy *policy.Policy
	Log    *Log
	// undecided lists the selectors already reported for want of a namespace.
	undecided []*policy.Scope
	// spared indexes what the log has of this object's exemptions.
	spared map[sparing]bool
	// HasRefusedEdit is set once an edit could not be recorded, which fails the run.
	HasRefusedEdit bool
}

// At is a field of the object, and the container it belongs to, if any.
type At struct {
	Node      *yamledit.Node
	Container string
}

// Place describes at for a report.
func (r *Review) Place(at At) report.Place {
	return report.Place{
		APIVersion: r.APIVersion, Kind: r.Kind, Name: r.Name, Namespace: r.Namespace, Container: at.Container,
		Path: r.Path(at.Node), Source: cmp.Or(r.Template, r.Log.File), File: r.Log.File, Line: at.Node.Line(),
	}
}

// Path spells the way from the object to n.
func (r *Review) Path(n *yamledit.Node) string { return n.PathFrom(r.Node) }

// Selects reports whether an entry applies to a container of the object.
func (r *Review) Selects(scope *policy.Scope, container string) bool {
	return r.decided(scope, scope.Select.Match(&r.Subject, container))
}

// SelectsObject reports whether an entry applies to the object as a whole.
func (r *Review) SelectsObject(scope *policy.Scope) bool {
	return r.decided(scope, r.objectVerdict(scope))
}

// MaySelectObject reports an entry that may have applied before an earlier run cut the object's name.
func (r *Review) MaySelectObject(scope *policy.Scope) bool {
	return r.Former.Start != "" && r.objectVerdict(scope) == manifest.NameUnknown
}

// MaySelect is MaySelectObject for a container.
func (r *Review) MaySelect(scope *policy.Scope, container string) bool {
	return r.Former.Start != "" && scope.Select.Match(&r.Subject, container) == manifest.NameUnknown
}

func (r *Review) objectVerdict(scope *policy.Scope) manifest.Verdict {
	return scope.Select.Match(&r.Subject, r.Containers.Names...)
}

func (r *Review) decided(scope *policy.Scope, verdict manifest.Verdict) bool {
	if verdict == manifest.NamespaceUnknown && !slices.Contains(r.undecided, scope) {
		r.undecided = append(r.undecided, scope)
		r.Report(report.NamespaceUnknown, At{Node: r.Metadata.Get("namespace")},
			"the entry at %s selects by namespace, and this object states none; pass --namespace", scope.Origin)
	}
	return verdict == manifest.Selected
}

// Enabled reports whether a built-in check is on for a container, or with "" for the object.
func (r *Review) Enabled(check, container string) bool {
	return r.Policy.Severity(check) != checkid.Off && !r.IsExempt(check, container)
}

// Report records a finding of a built-in check, unless the policy silences it.
func (r *Review) Report(check string, at At, format string, args ...any) {
	severity := r.Policy.Severity(check)
	if severity == checkid.Off || r.isSilenced(check, severity, at) {
		return
	}
	r.Log.Findings = append(r.Log.Findings, report.Finding{
		Check: check, Severity: severity, Message: fmt.Sprintf(format, args...), Place: r.Place(at),
	})
}

// WouldNote reports whether a note of this check about at would be shown.
func (r *Review) WouldNote(check string, at At) bool {
	return r.Policy.Severity(check) != checkid.Off && !r.isSilenced(check, report.Note, at)
}

// HidesValue reports whether nothing of n may be shown, whatever it looks like.
func (r *Review) HidesValue(n *yamledit.Node) bool { return r.IsSecret() || manifest.IsInSecret(n) }

// Shown is n's text if that is known to be safe, else Withheld.
func (r *Review) Shown(n *yamledit.Node) string {
	if manifest.CanShow(n) {
		return n.Text()
	}
	return Withheld
}

// Quoted is Shown for a sentence.
func (r *Review) Quoted(n *yamledit.Node) string {
	if manifest.CanShow(n) {
		return strconv.Quote(n.Text())
	}
	return Withheld
}

// Match notes that an entry found something.
func (r *Review) Match(scope *policy.Scope) {
	if !slices.Contains(r.Log.Matched, scope) {
		r.Log.Matched = append(r.Log.Matched, scope)
	}
}

// Change describes an edit for reports.
type Change struct {
	At
	// From returns as much of the old value as is safe to show. It is nil for a value that is added.
	From func() string
	To   string
	// Causes is empty for a built-in default.
	Causes []policy.Origin
}

// Edit records a change by calling apply with its mark.
func (r *Review) Edit(change Change, apply func(mark int) error) {
	if err := apply(len(r.Log.Changes)); err != nil {
		r.HasRefusedEdit = true
		r.Report(report.UnsafeEdit, change.At, "cannot write %s: %v", r.Path(change.Node), err)
		return
	}
	if !r.Log.KeepChanges {
		return
	}
	shown := report.Change{Place: r.Place(change.At), To: change.To, Rule: policy.Describe(change.Causes)}
	switch {
	case r.HidesValue(change.Node):
		shown.From, shown.To = Withheld, Withheld
	case change.From != nil:
		shown.From = change.From()
	}
	r.Log.Changes = append(r.Log.Changes, shown)
}

// Set records that a field becomes value. If it is new it goes first.
func (r *Review) Set(at At, value yamledit.Value, causes ...policy.Origin) {
	change := Change{At: at, From: func() string { return r.Shown(at.Node) }, To: value.Text(), Causes: causes}
	r.Edit(change, func(mark int) error { return at.Node.Set(value, "", mark) })
}
