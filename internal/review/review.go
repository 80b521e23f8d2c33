// Package review is what every rule works through: it answers the policy's
// questions about one object, and records findings and edits. It touches no bytes.
package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/manifest"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Withheld stands in for a value from a Secret.
const Withheld = "(withheld)"

// Log collects what the reviews of one document record.
type Log struct {
	File string
	// KeepChanges fills Changes, which an edit's mark is an index of.
	KeepChanges bool
	Findings    []report.Finding
	Changes     []report.Change
	// Matched lists the entries with mustMatch that found something.
	Matched []*policy.Scope
}

// Review is the work on one object.
type Review struct {
	*manifest.Object
	Policy *policy.Policy
	Log    *Log
	// undecided lists the selectors already reported for want of a namespace.
	undecided []*policy.Scope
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
	return r.decided(scope, scope.Select.Match(r.Object, container))
}

// SelectsObject reports whether an entry applies to the object as a whole.
func (r *Review) SelectsObject(scope *policy.Scope) bool {
	return r.decided(scope, scope.Select.Match(r.Object, r.Containers...))
}

func (r *Review) decided(scope *policy.Scope, verdict manifest.Verdict) bool {
	if verdict == manifest.NamespaceUnknown && !slices.Contains(r.undecided, scope) {
		r.undecided = append(r.undecided, scope)
		r.Report(checkid.NamespaceUnknown, At{Node: r.Metadata.Get("namespace")},
			"the entry at %s selects by namespace, and this object states none; pass --namespace", scope.Origin)
	}
	return verdict == manifest.Selected
}

// IsExempt reports whether the policy exempts a container, or with "" the object itself, from what.
func (r *Review) IsExempt(what, container string) bool {
	return r.anyExemption(what, func(scope *policy.Scope) bool { return r.Selects(scope, container) })
}

// IsObjectExempt is IsExempt where a container key chooses whole objects.
func (r *Review) IsObjectExempt(what string) bool { return r.anyExemption(what, r.SelectsObject) }

func (r *Review) anyExemption(what string, selects func(*policy.Scope) bool) bool {
	for i := range r.Policy.Exempt {
		if exemption := &r.Policy.Exempt[i]; exemption.Covers(what) && selects(&exemption.Scope) {
			return true
		}
	}
	return false
}

// Enabled reports whether a built-in check is on for a container, or with "" for the object.
func (r *Review) Enabled(check, container string) bool {
	return r.Policy.Severity(check) != checkid.Off && !r.IsExempt(check, container)
}

// Report records a finding of a built-in check, unless the policy silences it.
func (r *Review) Report(check string, at At, format string, args ...any) {
	if r.Enabled(check, at.Container) {
		r.Log.Findings = append(r.Log.Findings, report.Finding{
			Check: check, Severity: r.Policy.Severity(check), Message: fmt.Sprintf(format, args...), Place: r.Place(at),
		})
	}
}

// Match notes that an entry with mustMatch found something.
func (r *Review) Match(scope *policy.Scope) {
	if !slices.Contains(r.Log.Matched, scope) {
		r.Log.Matched = append(r.Log.Matched, scope)
	}
}

// Edit records a change by calling apply with its mark. No cause means a built-in default.
func (r *Review) Edit(at At, from, to string, causes []policy.Origin, apply func(mark int) error) {
	if err := apply(len(r.Log.Changes)); err != nil {
		r.Report(checkid.UnsafeEdit, at, "cannot write %s: %v", r.Path(at.Node), err)
		return
	}
	if !r.Log.KeepChanges {
		return
	}
	if r.IsSecret() {
		from, to = Withheld, Withheld
	}
	r.Log.Changes = append(r.Log.Changes, report.Change{Place: r.Place(at), From: from, To: to, Rule: policy.Describe(causes)})
}

// Set records that a field becomes value. If it is new it goes after the key named after.
func (r *Review) Set(at At, value yamledit.Value, after string, causes ...policy.Origin) {
	r.Edit(at, at.Node.Text(), value.Text(), causes, func(mark int) error { return at.Node.Set(value, after, mark) })
}
