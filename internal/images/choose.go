package images

import (
	"cmp"
	"slices"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/manifest"
	"github.com/pinfloat/pinfloat/internal/policy"
)

// noRule is the index of the deciding rule where there is none.
const noRule = -1

// chooseRule gives the decision its rule, and keeps only the routes that the rule is for.
func (p *Plan) chooseRule(d *decision) {
	index, routes := p.firstRule(d)
	p.recordOtherRules(d, index)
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

func (p *Plan) firstRule(d *decision) (index int, routes []route) {
	for i := range p.Policy.Images {
		rule := &p.Policy.Images[i]
		routes := matchingRoutes(rule, d.routes, d.ref.EffectiveTag())
		if routes == nil {
			continue
		}
		if p.Selects(&rule.Scope, d.site.Container) || p.MaySelect(&rule.Scope, d.site.Container) && isResultOf(rule, d) {
			return i, routes
		}
	}
	return noRule, nil
}

// recordOtherRules notes what the image means to the rules that do not decide it.
func (p *Plan) recordOtherRules(d *decision, decider int) {
	for i := range p.Policy.Images {
		rule := &p.Policy.Images[i]
		if i == decider || !rule.MustMatch && p.usage.isUsed(i) {
			continue
		}
		matches := matchingRoutes(rule, d.routes, d.ref.EffectiveTag()) != nil
		if !matches && !isResultOf(rule, d) {
			continue
		}
		container := d.site.Container
		if rule.MustMatch && (p.Selects(&rule.Scope, container) || p.MaySelect(&rule.Scope, container)) {
			p.Match(&rule.Scope)
		}
		// Selects would fail the run for want of a namespace, which a note must not.
		switch verdict := rule.Select.Match(&p.Subject, container); {
		case verdict == manifest.NotSelected:
			p.usage.record(i, unselected)
		case matches && decider != noRule && decider < i:
			p.usage.recordHidden(i, decider)
		default:
			p.usage.record(i, used)
		}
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
	if rule.Tag != "" && ref.Tag != rule.Tag {
		return false
	}
	tag := ref.EffectiveTag()
	if mode == policy.Pin {
		tag = ref.WithDigest("").EffectiveTag()
	}
	return slices.ContainsFunc(rule.Match, func(p imageref.Pattern) bool {
		if rule.Tag == "" && !p.MatchesTag(tag) {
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
