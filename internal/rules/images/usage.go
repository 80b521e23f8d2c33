package images

import (
	"fmt"
	"sync/atomic"
)

// use is how near a rule came to deciding an image. Over a run, the highest counts.
type use = int32

const (
	unmatched use = iota
	unselected
	unreached
	hidden
	spared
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

func (u usage) isUsed(rule int) bool { return u[rule].use.Load() == used }

// WhyUnused says why the policy's image rule at index decided nothing in the run, or is empty if it did.
func (rules *Rules) WhyUnused(index int) string {
	usage := &rules.usage[index]
	if usage.use.Load() < spared && rules.hookUsage.isUsed(index) {
		return "the images that it would decide are in hooks, which Helm 3 does not pass to pinfloat"
	}
	switch usage.use.Load() {
	case unmatched:
		return "it matches no image (pinfloat images lists them)"
	case unselected:
		return "its select leaves out every image that it matches"
	case unreached:
		return "the images that it matches are out of its reach (pinfloat images lists them as suspected, or mirror only)"
	case hidden:
		hider := &rules.policy.Images[index-int(usage.distance.Load())]
		return fmt.Sprintf("the rule for %s at %s comes first and hides it; move it above that rule, in that layer", hider.Match.Written(), hider.Origin)
	case spared:
		return "the images that it matches are exempt, or kept by onChange"
	}
	return ""
}
