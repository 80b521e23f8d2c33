package images

import (
	"cmp"
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/internal/base/textmatch"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// byFreshness orders pull policies so that the later one wins a disagreement.
var byFreshness = []string{policy.Never, policy.IfNotPresent, policy.Always}

// byPullPolicy groups the images by their pull policy's field, since one field may serve several.
func (p *Plan) byPullPolicy() [][]*image {
	return grouping.By(p.images, func(d *image) (string, bool) {
		field := d.Field
		if field.PullPolicy == nil || field.Suspicion != nil || field.ManagedBy == locate.ManagedByValueFrom ||
			field.ManagedBy == locate.ManagedByNobody {
			return "", false
		}
		return field.PullPolicy.ID(), true
	})
}

func (p *Plan) writePullPolicy(sharing []*image) {
	rank := func(d *image) int { return slices.Index(byFreshness, d.pullPolicy()) }
	winner := slices.MaxFunc(sharing, func(x, y *image) int { return rank(x) - rank(y) })
	slot, wanted := winner.Field.PullPolicy, winner.pullPolicy()
	if wanted == "" {
		return
	}
	if i := slices.IndexFunc(sharing, func(d *image) bool { return rank(d) >= 0 && rank(d) != rank(winner) }); i >= 0 {
		p.Report(report.PullPolicyConflict, object.At{Node: slot.Node, Container: winner.Field.Container},
			"%s serves several images, and the rule at %s wants %s while the one at %s wants %s; %s wins",
			p.Path(slot.Node), winner.Rule.Origin, wanted, sharing[i].Rule.Origin, sharing[i].pullPolicy(), wanted)
	}
	// To spell out the API server's default changes nothing.
	winner.edited.pullPolicy = wanted != cmp.Or(slot.Value(), policy.DefaultPullPolicy(winner.Written))
	winner.Field.WritePullPolicy(p.Context, wanted, winner.Rule.Origins())
	for _, d := range sharing {
		d.pullPolicyInForce = wanted
	}
}

// checkPullPolicies reports on the fields that no rule has written.
func (p *Plan) checkPullPolicies() {
	for _, sharing := range p.byPullPolicy() {
		if sharing[0].pullPolicyInForce != "" {
			continue
		}
		slot := sharing[0].Field.PullPolicy
		value := slot.Value()
		for _, d := range sharing {
			d.pullPolicyInForce = value
		}
		// The API server fills in an empty one.
		isEmpty := value == "" && (!slot.IsPresent() || !slot.Node.IsMap() && !slot.Node.IsList())
		if !isEmpty && !slices.Contains(byFreshness, value) {
			p.Report(report.PullPolicy, object.At{Node: slot.Node, Container: sharing[0].Field.Container},
				"pull policy %s is not Always, IfNotPresent or Never; %s", p.Quoted(slot.Node),
				textmatch.Nearest(value, byFreshness))
		}
	}
}
