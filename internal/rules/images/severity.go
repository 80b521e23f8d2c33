package images

import (
	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// exemptIn says whether the merged policy, or the enforced layer alone, exempts an image from some check.
type exemptIn func(*policy.Policy) bool

// isExemptFrom is for a decision, which records nothing.
func (d *Decision) isExemptFrom(check string) exemptIn {
	return func(p *policy.Policy) bool {
		return p.ExemptionFrom(check, func(scope *policy.Scope) bool { return d.isSelectedBy(scope, true) }) != nil
	}
}

// isExemptFrom records each exemption that applies.
func (p *Plan) isExemptFrom(check string, d *image) exemptIn {
	return func(layers *policy.Policy) bool {
		r := p.Context
		if layers != r.Policy {
			r = &object.Context{SelectorTarget: p.SelectorTarget, Policy: layers, Log: p.Log}
		}
		return r.IsExempt(check, d.Field.Container)
	}
}

// severityOf returns that of a check for one entry of the policy, and whether the enforced layer gives it.
// A later layer can raise the severity of an enforced entry, and never lower it.
func (dc *Decider) severityOf(check string, isEnforcedEntry bool, isExempt exemptIn) (report.Severity, bool) {
	severityIn := func(p *policy.Policy) report.Severity {
		if severity := p.Severity(check); severity != checkid.Off && !isExempt(p) {
			return severity
		}
		return checkid.Off
	}
	enforced := checkid.Off
	if isEnforcedEntry {
		enforced = severityIn(dc.policy.Enforced.Alone)
	}
	if enforced != report.Error {
		if merged := severityIn(dc.policy); checkid.IsStronger(merged, enforced) {
			return merged, false
		}
	}
	return enforced, isEnforcedEntry
}
