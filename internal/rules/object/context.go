// Package object gives the rules one object to work on. A rule asks it which policy entries
// apply, and records its findings and edits there. Nothing here changes the input's bytes.
package object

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

// Log collects what the rules record about the objects of one document.
type Log struct {
	// File and Release are the input's.
	File, Release string
	// OriginOf is the input's method. It may be nil.
	OriginOf func(*manifest.Object, *yamledit.Node) report.Origin
	// KeepChanges fills Exemptions, and Changes, which an edit's mark is an index of.
	KeepChanges bool
	Findings    []report.Finding
	Changes     []report.Change
	Exemptions  []report.Exemption
	// Matched lists the signatures entries, and the entries with mustMatch, that found something.
	Matched []*policy.Scope
	// InText holds the final image that a finding is about, where its field may hold several.
	InText map[report.Finding]string
}

// Context is the work on one object.
type Context struct {
	manifest.SelectorTarget
	Policy *policy.Policy
	Log    *Log
	// undecided lists the selectors already reported for want of a namespace.
	undecided []*policy.Scope
	// logged indexes what the log has of this object's exemptions.
	logged map[exemptionKey]bool
	// HasRefusedEdit is set once an edit could not be recorded, which fails the run.
	HasRefusedEdit bool
	// Attempts counts the edits that the rules have asked for.
	Attempts int
}

// Unlogged returns a context for asking about an object. Nobody reads what it records.
func Unlogged(target manifest.SelectorTarget, p *policy.Policy) *Context {
	return &Context{SelectorTarget: target, Policy: p, Log: &Log{}}
}

// At is a field of the object, and the container it belongs to, if any.
type At struct {
	Node      *yamledit.Node
	Container string
}

// Place describes at for a report.
func (r *Context) Place(at At) report.Place {
	place := report.Place{
		APIVersion: r.APIVersion, Kind: r.Kind, Name: r.Name, Namespace: r.Namespace, Container: at.Container,
		Path: r.Path(at.Node), Source: cmp.Or(r.Template, r.Log.File), File: r.Log.File, Line: at.Node.Line(),
		Release: r.Log.Release,
	}
	if r.Log.OriginOf != nil {
		place.Origin = r.Log.OriginOf(r.Object, at.Node)
	}
	return place
}

// Path spells the way from the object to n.
func (r *Context) Path(n *yamledit.Node) string { return n.PathFrom(r.Node) }

// Selects reports whether an entry applies to a container of the object.
func (r *Context) Selects(scope *policy.Scope, container string) bool {
	return r.decided(scope, scope.Select.Match(&r.SelectorTarget, container))
}

// SelectsObject reports whether an entry applies to the object as a whole.
func (r *Context) SelectsObject(scope *policy.Scope) bool {
	return r.decided(scope, r.objectVerdict(scope))
}

// MaySelectObject reports an entry that may have applied before an earlier run cut the object's name.
func (r *Context) MaySelectObject(scope *policy.Scope) bool {
	return r.Former.Start != "" && r.objectVerdict(scope) == manifest.NameUnknown
}

// MaySelect reports an entry that may have applied to a container before an earlier run cut the object's name.
func (r *Context) MaySelect(scope *policy.Scope, container string) bool {
	return r.Former.Start != "" && scope.Select.Match(&r.SelectorTarget, container) == manifest.NameUnknown
}

func (r *Context) objectVerdict(scope *policy.Scope) manifest.Verdict {
	return scope.Select.Match(&r.SelectorTarget, r.Containers.Names...)
}

func (r *Context) decided(scope *policy.Scope, verdict manifest.Verdict) bool {
	if verdict == manifest.NamespaceUnknown {
		r.ReportUnknownNamespace(scope)
	}
	return verdict == manifest.Selected
}

// ReportUnknownNamespace fails the run, once for each entry, because the entry cannot tell whether it applies.
func (r *Context) ReportUnknownNamespace(scope *policy.Scope) {
	if !slices.Contains(r.undecided, scope) {
		r.undecided = append(r.undecided, scope)
		r.Report(report.NamespaceUnknown, At{Node: r.Metadata.Get("namespace")},
			"the entry at %s selects by namespace, and this object states none; pass --namespace", scope.Origin)
	}
}

// Enabled reports whether a built-in check is on for a container, or with "" for the object.
func (r *Context) Enabled(check, container string) bool {
	return r.Policy.Severity(check) != checkid.Off && !r.IsExempt(check, container)
}

// Report records a finding of a built-in check, unless the policy silences it.
func (r *Context) Report(check string, at At, format string, args ...any) {
	r.ReportAs(r.Policy.Severity(check), check, at, format, args...)
}

// ReportAs is Report for a check whose severity the policy alone does not decide. It returns whether it records one.
func (r *Context) ReportAs(severity report.Severity, check string, at At, format string, args ...any) bool {
	if severity == checkid.Off || r.isSilenced(check, severity, at) {
		return false
	}
	r.Log.Findings = append(r.Log.Findings, report.Finding{
		Check: check, Severity: severity, Message: fmt.Sprintf(format, args...), Place: r.Place(at),
	})
	return true
}

// Note records a lesser finding of a check, which stays a note whatever the check's severity.
func (r *Context) Note(check string, at At, format string, args ...any) {
	if r.Policy.Severity(check) != checkid.Off {
		r.ReportAs(report.Note, check, at, format, args...)
	}
}

// WouldNote reports whether a note of this check about at would be shown.
func (r *Context) WouldNote(check string, at At) bool {
	return r.Policy.Severity(check) != checkid.Off && !r.isSilenced(check, report.Note, at)
}

// Shown is n's text if that is known to be safe, else Withheld.
func (r *Context) Shown(n *yamledit.Node) string {
	if manifest.CanShow(n) {
		return n.Text()
	}
	return Withheld
}

// Quoted returns n's text in quotes if that is known to be safe, and otherwise Withheld.
func (r *Context) Quoted(n *yamledit.Node) string {
	if manifest.CanShow(n) {
		return strconv.Quote(n.Text())
	}
	return Withheld
}

// Match notes that an entry found something.
func (r *Context) Match(scope *policy.Scope) {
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
func (r *Context) Edit(change Change, apply func(mark int) error) {
	r.Attempts++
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
func (r *Context) Set(at At, value yamledit.Value, causes ...policy.Origin) {
	change := Change{At: at, From: func() string { return r.Shown(at.Node) }, To: value.Text(), Causes: causes}
	r.Edit(change, func(mark int) error { return at.Node.Set(value, "", mark) })
}
