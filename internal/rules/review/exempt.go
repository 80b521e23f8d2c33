package review

import (
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// IsExempt reports whether the policy exempts a container, or with "" the object itself, from what.
// A yes goes into the report, so ask only where it would change something.
func (r *Review) IsExempt(what, container string) bool {
	return r.anyExemption(sparing{what, container}, func(scope *policy.Scope) bool {
		return r.Selects(scope, container) || r.MaySelect(scope, container)
	})
}

// IsObjectExempt is IsExempt where a container key chooses whole objects.
func (r *Review) IsObjectExempt(what string) bool {
	return r.anyExemption(sparing{from: what}, func(scope *policy.Scope) bool { return r.SelectsObject(scope) || r.MaySelectObject(scope) })
}

// MayBeExempt is IsExempt for what must not fail the run: an unknown namespace counts as selected.
func (r *Review) MayBeExempt(what, container string) bool {
	return r.anyExemption(sparing{what, container}, func(scope *policy.Scope) bool {
		return scope.Select.Match(&r.Subject, container) != manifest.NotSelected
	})
}

func (r *Review) isSilenced(check string, severity report.Severity, at At) bool {
	// A note must not fail the run, as an exemption that needs the namespace would.
	if severity != report.Note && r.IsExempt(check, at.Container) {
		return true
	}
	return r.anyExemption(sparing{check, at.Container}, func(scope *policy.Scope) bool {
		return scope.Select.Match(&r.Subject, at.Container, r.Containers.Of(at.Node)) == manifest.Selected
	})
}

// sparing is what a container, or the object itself, is spared.
type sparing struct{ from, container string }

func (r *Review) anyExemption(wanted sparing, selects func(*policy.Scope) bool) bool {
	for i := range r.Policy.Exempt {
		exemption := &r.Policy.Exempt[i]
		if exemption.Covers(wanted.from) && selects(&exemption.Scope) {
			r.logExemption(wanted, exemption)
			return true
		}
	}
	return false
}

func (r *Review) logExemption(spared sparing, by *policy.Exemption) {
	if !r.Log.KeepChanges || r.spared[spared] {
		return
	}
	if r.spared == nil {
		r.spared = map[sparing]bool{}
	}
	r.spared[spared] = true
	r.Log.Exemptions = append(r.Log.Exemptions, report.Exemption{
		Place: r.Place(At{Node: r.Node, Container: spared.container}), From: spared.from, Reason: by.Reason, Rule: by.Origin.String(),
	})
}
