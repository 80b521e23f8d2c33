package images

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/review"
)

// PlanOutput is Plan for an object that another policy has rewritten. Each image is judged as it stands.
func (rules *Rules) PlanOutput(r *review.Review, sites []locate.Site) *Plan {
	p := &Plan{Rules: rules, Review: r, isOutput: true, decisions: make([]decision, len(sites))}
	for i := range sites {
		site := &sites[i]
		// Any manifest can claim a trigger, and where nothing acts on that, this image runs.
		if site.LeftTo == locate.LeftToTrigger && imageref.IsValid(site.Reference) {
			site.LeftTo = ""
		}
		p.decisions[i] = p.decide(site)
	}
	return p
}

// ruleBehind returns the rule that the image is for or comes from, if any. It meets mustMatch as Plan does.
func (p *Plan) ruleBehind(d *decision) *policy.ImageRule {
	index, _ := p.firstRule(d)
	if index == noRule {
		index = slices.IndexFunc(p.Policy.Images, func(rule policy.ImageRule) bool {
			return isResultOf(&rule, d) && p.Selects(&rule.Scope, d.site.Container)
		})
	}
	if index == noRule {
		return nil
	}
	rule := &p.Policy.Images[index]
	if rule.MustMatch {
		p.Match(&rule.Scope)
	}
	if p.IsExempt(policy.FromImages, d.site.Container) {
		return nil
	}
	return rule
}

// floatsAsMeant is false where a later layer took the pull policy away from a float rule.
func (d *decision) floatsAsMeant() bool {
	rule := d.meantBy
	return rule != nil && rule.Mode() == policy.Float && slices.Contains([]string{"", policy.Always, rule.PullPolicy}, d.pullPolicy)
}

// Unsettled holds the paths of the images whose final form the plan could not find. Either that
// fails the run, or the run writes no manifests.
func (p *Plan) Unsettled() map[string]bool {
	paths := map[string]bool{}
	for i := range p.decisions {
		if d := &p.decisions[i]; d.isUnsettled {
			paths[p.Path(d.site.Node)] = true
		}
	}
	return paths
}
