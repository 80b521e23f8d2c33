package images

import (
	"fmt"
	"sync/atomic"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// use is how near a rule came to deciding an image. Over a run, the highest counts.
type use = int32

const (
	unmatched use = iota
	unselected
	unreached
	hidden
	exempted
	// used also covers an image that is the rule's result already.
	used
)

// usage holds what became of each rule of a policy. It is safe for concurrent
// use, and ends the same in whichever order the images come.
type usage []ruleUsage

type ruleUsage struct {
	use atomic.Int32
	// distance is how far above the rule the first rule that hid it stands.
	distance atomic.Int32
}

func raise(value *atomic.Int32, to int32) {
	for now := value.Load(); now < to && !value.CompareAndSwap(now, to); {
		now = value.Load()
	}
}

func (u usage) record(rule int, how use) { raise(&u[rule].use, how) }

func (u usage) recordHidden(rule, by int) {
	u.record(rule, hidden)
	raise(&u[rule].distance, int32(rule-by))
}

func (u usage) absorb(other usage) {
	for i := range u {
		raise(&u[i].use, other[i].use.Load())
		raise(&u[i].distance, other[i].distance.Load())
	}
}

func (u usage) isUsed(rule int) bool { return u[rule].use.Load() == used }

// recordChoice tells the object's context and the run's usage what a decision means for each rule.
func (p *Plan) recordChoice(d *Decision, usage usage) {
	container := d.Field.Container
	for _, scope := range d.NeedNamespace {
		p.ReportUnknownNamespace(scope)
	}
	if d.Exemption != nil {
		p.LogExemption(policy.FromImages, container, d.Exemption)
	}
	if d.readings == nil || d.Field.Form != guess.Whole {
		return
	}
	for i := range p.Policy.Images {
		rule := &p.Policy.Images[i]
		if !rule.MustMatch && usage.isUsed(i) {
			continue
		}
		isMatch := i == d.ruleIndex || d.matchingRoutes(rule) != nil
		if !isMatch && !d.isResultOf(rule) {
			continue
		}
		if rule.MustMatch && (p.Selects(&rule.Scope, container) || p.MaySelect(&rule.Scope, container)) {
			p.Match(&rule.Scope)
		}
		switch {
		case i == d.ruleIndex && d.Rule == nil:
			usage.record(i, exempted)
		// Selects would fail the run for want of a namespace, which a note must not.
		case rule.Select.Match(d.Target, container) == manifest.NotSelected:
			usage.record(i, unselected)
		case isMatch && d.ruleIndex != noRule && i > d.ruleIndex:
			usage.recordHidden(i, d.ruleIndex)
		default:
			usage.record(i, used)
		}
	}
}

// WhyUnused says why the policy's image rule at index decided nothing in the run, or is empty if it did.
func (rules *Rules) WhyUnused(index int) string {
	usage := &rules.usage[index]
	if usage.use.Load() < exempted && rules.hookUsage.isUsed(index) {
		return "the images that it would decide are in hooks, which Helm 3 does not pass to pinfloat"
	}
	switch usage.use.Load() {
	case unmatched:
		return "it matches no image (pinfloat images lists them)"
	case unselected:
		return "its select leaves out every image that it matches"
	case unreached:
		return "the images that it matches are out of its reach (pinfloat images lists them as suspected, " +
			"or mirror only)"
	case hidden:
		hider := &rules.policy.Images[index-int(usage.distance.Load())]
		return fmt.Sprintf("the rule for %s at %s comes first and hides it; move it above that rule, in that layer",
			hider.Match.Written(), hider.Origin)
	case exempted:
		return "the images that it matches are exempt, or kept by onChange"
	}
	return ""
}
