package images

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/internal/base/suggest"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/review"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// byFreshness orders pull policies so that the later one wins a disagreement.
var byFreshness = []string{policy.Never, policy.IfNotPresent, policy.Always}

func (d *decision) wantedPullPolicy() string {
	switch {
	case d.rule == nil || d.result == "":
		return ""
	case d.rule.Mode() == policy.Pin && d.lacksDigest:
		return d.rule.PullPolicy
	}
	return pullPolicyOf(d.rule)
}

func pullPolicyOf(rule *policy.ImageRule) string {
	switch {
	case rule.PullPolicy != "":
		return rule.PullPolicy
	case rule.Mode() == policy.Float:
		return policy.Always
	case rule.Mode() == policy.Pin:
		return policy.IfNotPresent
	}
	return ""
}

// settlePullPolicies writes or checks each field once, since one may serve several images.
func (p *Plan) settlePullPolicies(decisions []decision) {
	fields := grouping.By(decisions, func(d *decision) (string, bool) {
		if d.site.PullPolicy == nil || d.site.Suspicion != nil || d.site.LeftTo == locate.LeftToValueFrom || d.site.LeftTo == locate.LeftToNobody {
			return "", false
		}
		return d.site.PullPolicy.ID(), true
	})
	for _, sharing := range fields {
		inForce := p.settlePullPolicy(sharing)
		for _, d := range sharing {
			d.pullPolicy = inForce
		}
	}
}

func (p *Plan) settlePullPolicy(sharing []*decision) string {
	rank := func(d *decision) int { return slices.Index(byFreshness, d.wantedPullPolicy()) }
	winner := slices.MaxFunc(sharing, func(x, y *decision) int { return rank(x) - rank(y) })
	slot, wanted := winner.site.PullPolicy, winner.wantedPullPolicy()
	at := review.At{Node: slot.Node, Container: winner.site.Container}
	if wanted == "" || p.isHook {
		p.checkPullPolicy(at, slot.Value(), slot.IsPresent() && (slot.Node.IsMap() || slot.Node.IsList()))
		return slot.Value()
	}
	if i := slices.IndexFunc(sharing, func(d *decision) bool { return rank(d) >= 0 && rank(d) != rank(winner) }); i >= 0 {
		p.Report(report.PullPolicyConflict, at, "%s serves several images, and the rule at %s wants %s while the one at %s wants %s; %s wins",
			p.Path(slot.Node), winner.rule.Origin, wanted, sharing[i].rule.Origin, sharing[i].wantedPullPolicy(), wanted)
	}
	winner.site.WritePullPolicy(p.Review, wanted, winner.rule.Origins())
	return wanted
}

func (p *Plan) checkPullPolicy(at review.At, value string, isMisshapen bool) {
	// The API server fills in an empty one.
	if value == "" && !isMisshapen || slices.Contains(byFreshness, value) {
		return
	}
	p.Report(report.PullPolicy, at, "pull policy %s is not Always, IfNotPresent or Never; %s", p.Quoted(at.Node), suggest.Nearest(value, byFreshness))
}
