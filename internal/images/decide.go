package images

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/locate"
	"github.com/pinfloat/pinfloat/internal/policy"
)

// decision is what becomes of one site.
type decision struct {
	site *locate.Site
	// rule is nil if none applies; note may say why.
	rule *policy.ImageRule
	note string
	// ref is the reference after the rule, before mirroring.
	ref    imageref.Ref
	routes []route
	// result is the final reference, or "" if there is no valid one.
	result string
	// roll is the site's entry in the pod template's annotation.
	roll                string
	lockKey, lockDigest string
	// pullPolicy is the one in force after the rules.
	pullPolicy string
}

func (a *application) decide(site *locate.Site) decision {
	d := decision{site: site}
	switch {
	case site.Suspected != "":
		return d
	case site.LeftTo != "":
		d.note = "left to " + site.LeftTo
		return d
	case site.Fault != "":
		a.Report(checkid.ImageValid, site.At, "the image at %s %s", a.Path(site.Node), site.Fault)
		return d
	}
	// A block scalar's final line break is no part of what a rule matches.
	d.ref = imageref.Parse(strings.TrimRight(site.Reference, "\n"))
	d.routes = a.mirrors.routes(d.ref.Name())
	a.chooseRule(&d)
	if fault := a.rewrite(&d); fault != nil {
		a.reportImage(fault.Check, site, site.Reference, fault.Message)
	}
	return d
}

func (a *application) chooseRule(d *decision) {
	var matching []route
	for i := range a.Policy.Images {
		rule := &a.Policy.Images[i]
		if d.rule != nil && !rule.MustMatch {
			continue
		}
		routes := matchingRoutes(rule, d.routes, d.ref.EffectiveTag())
		counts := rule.MustMatch && (routes != nil || a.isResultOf(rule, d))
		if routes == nil && !counts || !a.Selects(&rule.Scope, d.site.Container) {
			continue
		}
		if counts {
			a.Match(&rule.Scope)
		}
		if routes != nil && d.rule == nil {
			d.rule, matching = rule, routes
		}
	}
	switch {
	case d.rule == nil:
	case a.IsExempt(policy.FromImages, d.site.Container):
		d.rule, d.note = nil, "exempt"
	case a.keepImages:
		d.rule, d.note = nil, "onChange: keep"
	default:
		d.routes = matching
	}
}

func matchingRoutes(rule *policy.ImageRule, routes []route, tag string) (matching []route) {
	for _, r := range routes {
		if slices.ContainsFunc(rule.Match, func(p imageref.Pattern) bool { return p.Matches(r.source, tag) }) {
			matching = append(matching, r)
		}
	}
	return matching
}

// isResultOf reports whether the image is what rule would have made of one that it matches.
func (a *application) isResultOf(rule *policy.ImageRule, d *decision) bool {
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

// rewrite applies the rule and the mirror. A fault completes the sentence `image "..."`.
func (a *application) rewrite(d *decision) *checkid.Fault {
	text := d.site.Reference
	if d.rule != nil {
		if fault := a.applyRule(d); fault != nil {
			return fault
		}
		text = d.ref.String()
	} else if d.routes[0].target(d.ref.Repository) != d.ref.Repository {
		text = d.ref.String()
	}
	if err := imageref.Check(text); err != nil {
		if d.ref.Repository == "" && d.site.Reference == "" {
			err = imageref.Check("")
		}
		return &checkid.Fault{Check: checkid.ImageValid, Message: err.Error()}
	}
	if fault := a.addDigest(d); fault != nil {
		return fault
	}
	final := d.ref.WithRepository(d.routes[0].target(d.ref.Repository))
	if final.Repository != d.ref.Repository {
		if err := imageref.Check(final.String()); err != nil {
			return &checkid.Fault{Check: checkid.ImageRule, Message: fmt.Sprintf("under the mirror at %s %v", d.routes[0].mirror.Origin, err)}
		}
	}
	d.result = final.String()
	if err := d.site.Write(a.Review, final, d.causes()); err != nil {
		return &checkid.Fault{Check: checkid.ImageRule, Message: fmt.Sprintf("should be %s, but %v", d.result, err)}
	}
	return nil
}

// applyRule does all of a rule that needs no look-up.
func (a *application) applyRule(d *decision) *checkid.Fault {
	rule, before := d.rule, d.ref
	if rule.Repository != "" {
		d.ref = d.ref.WithRepository(rule.Repository)
		d.routes = a.mirrors.routes(d.ref.Name())
	}
	if rule.Tag != "" {
		d.ref = d.ref.WithTag(rule.Tag)
	}
	switch mode := rule.Mode(); {
	case mode == policy.Float && d.ref.IsDigestOnly():
		return &checkid.Fault{Check: checkid.ImageRule, Message: fmt.Sprintf("has a digest and no tag, so it cannot float; give the rule at %s a tag", rule.Origin)}
	case rule.Digest != "":
		d.ref = d.ref.WithDigest(rule.Digest)
	case mode == policy.Keep && d.ref.Tag == before.Tag, mode == policy.Pin && d.ref.IsDigestOnly():
	default:
		d.ref = d.ref.WithDigest("")
	}
	return nil
}

func (a *application) addDigest(d *decision) *checkid.Fault {
	pins := d.rule != nil && d.rule.Mode() == policy.Pin && d.ref.Digest == ""
	if !pins && (d.rule == nil || !d.rule.RollOnChange || !canRoll(d.site)) {
		return nil
	}
	key, digest, fault := a.digest(d)
	switch {
	case fault != nil:
	case pins:
		d.ref = d.ref.WithDigest(digest)
	default:
		d.roll = key + "@" + digest
	}
	return fault
}

// causes lists the entries that made the result differ from what was written.
func (d *decision) causes() (causes []policy.Origin) {
	if d.rule != nil && d.ref.String() != d.site.Reference {
		causes = d.rule.Origins()
	}
	if r := d.routes[0]; r.mirror != nil && !r.arrived {
		causes = append(causes, r.mirror.Origin)
	}
	return causes
}
