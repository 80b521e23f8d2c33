package images

import (
	"cmp"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// noRule is the index of the deciding rule where there is none.
const noRule = -1

// chooseRule gives the decision its rule, and keeps only the routes that the rule is for.
func (p *Plan) chooseRule(d *decision) {
	index, routes := p.firstRule(d)
	if index == noRule {
		return
	}
	rule := &p.Policy.Images[index]
	if rule.MustMatch {
		p.Match(&rule.Scope)
	}
	switch {
	case p.IsExempt(policy.FromImages, d.site.Container):
		d.note = "exempt"
	case p.keepImages:
		d.note = "onChange: keep"
	default:
		d.rule, d.routes = rule, routes
		p.usage.record(index, used)
		return
	}
	p.usage.record(index, spared)
}

// firstRule also notes what the image means to each of the other rules.
func (p *Plan) firstRule(d *decision) (decider int, routes []route) {
	decider = noRule
	for i := range p.Policy.Images {
		rule := &p.Policy.Images[i]
		needsNoNote := !rule.MustMatch && p.usage.isUsed(i)
		if decider != noRule && needsNoNote {
			continue
		}
		matching := matchingRoutes(rule, d.routes, d.ref.EffectiveTag())
		switch {
		case decider == noRule && matching != nil && p.selectsImage(rule, d):
			decider, routes = i, matching
		case needsNoNote:
		case matching != nil:
			p.recordOtherRule(i, d.site.Container, decider)
		case isResultOf(rule, d):
			p.recordOtherRule(i, d.site.Container, noRule)
		}
	}
	return decider, routes
}

func (p *Plan) selectsImage(rule *policy.ImageRule, d *decision) bool {
	return p.Selects(&rule.Scope, d.site.Container) || p.MaySelect(&rule.Scope, d.site.Container) && isResultOf(rule, d)
}

// recordOtherRule is for a rule that fits an image and does not decide it. hider is the earlier rule that hides it, or noRule.
func (p *Plan) recordOtherRule(index int, container string, hider int) {
	rule := &p.Policy.Images[index]
	if rule.MustMatch && (p.Selects(&rule.Scope, container) || p.MaySelect(&rule.Scope, container)) {
		p.Match(&rule.Scope)
	}
	switch {
	// Selects would fail the run for want of a namespace, which a note must not.
	case rule.Select.Match(&p.Subject, container) == manifest.NotSelected:
		p.usage.record(index, unselected)
	case hider != noRule:
		p.usage.recordHidden(index, hider)
	default:
		p.usage.record(index, used)
	}
}

func matchingRoutes(rule *policy.ImageRule, routes []route, tag string) (matching []route) {
	for _, r := range routes {
		if slices.ContainsFunc(rule.Match, func(pattern imageref.Pattern) bool { return pattern.Matches(r.source, tag) }) {
			matching = append(matching, r)
		}
	}
	if len(matching) == 1 && !matching[0].arrived {
		// The name as written may be locked under a source's name, which is the same look-up.
		for _, r := range routes {
			if r.arrived && r.mirror.Lookup != policy.AskSource {
				matching = append(matching, r)
			}
		}
	}
	return matching
}

// isResultOf reports whether the image is what rule would have made of one that it matches.
func isResultOf(rule *policy.ImageRule, d *decision) bool {
	ref, mode := d.ref, rule.Mode()
	if mode == policy.Float && ref.Digest != "" || mode == policy.Pin && (ref.Digest == "" || cmp.Or(rule.Digest, ref.Digest) != ref.Digest) {
		return false
	}
	if rule.Tag != "" && rule.Track == nil && ref.Tag != rule.Tag {
		return false
	}
	tag := ref.EffectiveTag()
	if mode == policy.Pin {
		tag = ref.WithDigest("").EffectiveTag()
	}
	return slices.ContainsFunc(rule.Match, func(p imageref.Pattern) bool {
		if rule.Tag == "" && rule.Track == nil && !p.MatchesTag(tag) {
			return false
		}
		if rule.Repository != "" && imageref.Normalize(rule.Repository) == ref.Name() {
			return true
		}
		return slices.ContainsFunc(d.routes, func(r route) bool {
			return rule.Repository == "" && p.MatchesName(r.source) || rule.Repository != "" && imageref.Normalize(rule.Repository) == r.source
		})
	})
}
