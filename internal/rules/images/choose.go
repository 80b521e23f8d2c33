package images

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/mirror"
)

// noRule is the index of the matching rule where there is none.
const noRule = -1

// chooseRule gives the decision the first rule that matches and selects the image,
// unless something keeps rules away from it.
func (dc *Decider) chooseRule(d *Decision) {
	for i := range dc.policy.Images {
		rule := &dc.policy.Images[i]
		routes := d.matchingRoutes(rule)
		if routes != nil && d.isSelectedBy(&rule.Scope, d.mayBeResultOf(rule)) {
			dc.takeRule(d, i, routes)
			return
		}
	}
}

func (dc *Decider) takeRule(d *Decision, index int, routes []mirror.Route) {
	d.ruleIndex = index
	d.Exemption = dc.policy.ExemptionFrom(policy.FromImages,
		func(scope *policy.Scope) bool { return d.isSelectedBy(scope, true) })
	switch {
	case d.Exemption != nil:
		d.Note = "exempt"
	case d.KeepsImages:
		d.Note = "onChange: keep"
	default:
		d.Rule = &dc.policy.Images[index]
		d.routes = routes
		dc.keepOwnTag(d)
	}
}

// isNamedByRule reports whether the decision's rule is for this image in particular, and not for every image.
func (d *Decision) isNamedByRule() bool {
	prefix, isPrefix := cutAnyName(d.readings[0].Source)
	return slices.ContainsFunc(d.Rule.Match, func(pattern imageref.Pattern) bool {
		// A host alone says nothing of which repositories its program pulls.
		if isPrefix && strings.Contains(prefix, "/") && isUnderPrefix(pattern.Repositories(), prefix) {
			return true
		}
		return slices.ContainsFunc(d.readings, func(route mirror.Route) bool { return pattern.Singles(route.Source) })
	})
}

func isUnderPrefix(repositories []string, prefix string) bool {
	return slices.ContainsFunc(repositories, func(name string) bool { return strings.HasPrefix(name, prefix+"/") })
}

// isSelectedBy takes the answer for an object whose name an earlier pass has
// cut, so that a selector can no longer tell.
func (d *Decision) isSelectedBy(scope *policy.Scope, ifNameUnknown bool) bool {
	switch verdict := scope.Select.Match(d.Target, d.Field.Container); {
	case d.isHypothetical:
		return verdict != manifest.NotSelected
	case verdict == manifest.NamespaceUnknown:
		d.NeedNamespace = append(d.NeedNamespace, scope)
		return false
	default:
		return verdict == manifest.Selected || verdict == manifest.NameUnknown && ifNameUnknown
	}
}

func (d *Decision) mayBeResultOf(rule *policy.ImageRule) bool {
	return d.Target.Former.Start != "" && d.isResultOf(rule)
}

// matchingRoutes returns the readings of the written image that a rule's patterns match.
func (d *Decision) matchingRoutes(rule *policy.ImageRule) (matching []mirror.Route) {
	tag := d.Written.EffectiveTag()
	if d.isHypothetical && d.Field.TagUnknown {
		tag = d.Written.Tag
	}
	for _, route := range d.readings {
		if slices.ContainsFunc(rule.Match,
			func(pattern imageref.Pattern) bool { return pattern.Matches(route.Source, tag) }) {
			matching = append(matching, route)
		}
	}
	if prefix, isPrefix := cutAnyName(d.readings[0].Source); isPrefix && matching == nil {
		// A prefix stands for every repository under it.
		if isUnderPrefix(rule.Match.Repositories(), prefix) {
			return d.readings
		}
	}
	if len(matching) == 1 && !matching[0].IsAlreadyMirrored {
		// The name as written may be locked under a source's name, which is the same look-up.
		for _, route := range d.readings {
			if route.IsAlreadyMirrored && route.Mirror.Lookup != policy.AskSource {
				matching = append(matching, route)
			}
		}
	}
	return matching
}

// isResultOf reports whether the written image may have come from a rule. A rule that changes the
// repository or the tag no longer matches its own result, so Decide cannot tell this.
func (d *Decision) isResultOf(rule *policy.ImageRule) bool {
	ref, mode := d.Written, rule.Mode()
	hasOtherDigest := ref.Digest == "" || cmp.Or(rule.Digest, ref.Digest) != ref.Digest
	hasOtherTag := rule.Tag != "" && rule.Track == nil && ref.Tag != rule.Tag
	if mode == policy.Float && ref.Digest != "" || mode == policy.Pin && hasOtherDigest || hasOtherTag {
		return false
	}
	tag := ref.EffectiveTag()
	if mode == policy.Pin {
		tag = plainTag(ref)
	}
	return slices.ContainsFunc(rule.Match, func(pattern imageref.Pattern) bool {
		isSource := func(route mirror.Route) bool { return pattern.MatchesName(route.Source) }
		if rule.Repository != "" {
			name := imageref.Normalize(rule.Repository)
			isSource = func(route mirror.Route) bool { return name == route.Source || name == ref.Name() }
		}
		return (rule.Tag != "" || rule.Track != nil || pattern.MatchesTag(tag)) &&
			slices.ContainsFunc(d.readings, isSource)
	})
}
