package object

import (
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// IsExempt reports whether the policy exempts a container, or with "" the object itself, from what.
// A yes goes into the report, so ask only where it would change something.
func (r *Context) IsExempt(what, container string) bool {
	return r.anyExemption(what, container, func(scope *policy.Scope) bool {
		return r.Selects(scope, container) || r.MaySelect(scope, container)
	})
}

// IsObjectExempt reports an exemption of the whole object. A selector's container may be any of its containers.
func (r *Context) IsObjectExempt(what string) bool {
	return r.anyExemption(what, "", func(scope *policy.Scope) bool {
		return r.SelectsObject(scope) || r.MaySelectObject(scope)
	})
}

// MayBeExempt reports an exemption that may apply. It never fails the run for want of a namespace.
func (r *Context) MayBeExempt(what, container string) bool {
	return r.anyExemption(what, container, func(scope *policy.Scope) bool {
		return scope.Select.Match(&r.SelectorTarget, container) != manifest.NotSelected
	})
}

func (r *Context) isSilenced(check string, severity report.Severity, at At) bool {
	// A note must not fail the run, as an exemption that needs the namespace would.
	if severity != report.Note && r.IsExempt(check, at.Container) {
		return true
	}
	return r.anyExemption(check, at.Container, func(scope *policy.Scope) bool {
		return scope.Select.Match(&r.SelectorTarget, at.Container, r.Containers.Of(at.Node)) == manifest.Selected
	})
}

func (r *Context) anyExemption(what, container string, selects func(*policy.Scope) bool) bool {
	exemption := r.Policy.ExemptionFrom(what, selects)
	if exemption != nil {
		r.LogExemption(what, container, exemption)
	}
	return exemption != nil
}

type exemptionKey struct{ from, container string }

// LogExemption records, once, that an entry has exempted a container or the object from what.
func (r *Context) LogExemption(what, container string, by *policy.Exemption) {
	key := exemptionKey{what, container}
	if !r.Log.KeepChanges || r.logged[key] {
		return
	}
	if r.logged == nil {
		r.logged = map[exemptionKey]bool{}
	}
	r.logged[key] = true
	place := r.Place(At{Node: r.Node, Container: container})
	r.Log.Exemptions = append(r.Log.Exemptions,
		report.Exemption{Place: place, From: what, Reason: by.Reason, Rule: by.Origin.String()})
}
