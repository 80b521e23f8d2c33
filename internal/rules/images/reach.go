package images

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// checkReach reports a change that the policy asks for, and that the site does not allow.
func (p *Plan) checkReach(d *decision) {
	site := d.site
	var predicate string
	switch {
	case site.Suspicion == nil && site.Form == guess.Whole && site.LeftTo != locate.LeftToRegistry && !site.ChangesTag:
	case p.Policy.Severity(report.ImageUnreached) == checkid.Off:
	case site.Form == guess.Digest:
		predicate = p.unreachedDigest(site)
	// Its fixed start is a site of its own.
	case site.LeftTo != "" && site.LeftTo != locate.LeftToRegistry:
	case site.Suspicion != nil:
		if entry := p.entryThatWouldChange(site); entry != "" {
			predicate = fmt.Sprintf("is in no location, so %s does not reach it; %s", entry, cure(site))
		}
	case site.LeftTo == locate.LeftToRegistry:
		if entry := p.entryThatWouldChange(site); entry != "" {
			predicate = fmt.Sprintf("has no host, and its operator does not take that for Docker Hub, so %s is not applied; give the name its host", entry)
		}
	case site.Form != guess.Whole:
		predicate = p.unreachedBeyondMirror(site)
	case d.lacksDigest:
		predicate = fmt.Sprintf("has its tag changed by the operator, so no digest is looked up for the rule at %s; "+
			"state the digest in a rule for this image, or exempt it from %s", d.rule.Origin, report.ImageUnreached)
	}
	if predicate == "" && d.signatures != nil {
		predicate = p.unreachedBySignatures(d)
	}
	if predicate != "" {
		p.reportWritten(report.ImageUnreached, site, predicate)
	}
}

// cure says what to add to the policy to reach a suspect.
func cure(site *locate.Site) string {
	var ways []string
	if value := site.Suspicion.Discovery; value != "" {
		ways = append(ways, fmt.Sprintf("discover: [%s]", value))
	}
	if entry := site.Suspicion.Location; entry != nil {
		ways = append(ways, fmt.Sprintf("locations: [%s]", entry))
	}
	if ways == nil {
		return "set it in the chart's values"
	}
	return "add " + strings.Join(ways, " or ")
}

// unreachedDigest is for a digest that stands apart. Without its repository, any entry may be meant for it.
func (p *Plan) unreachedDigest(site *locate.Site) string {
	if site.Reference != site.Digest {
		if rule := p.ruleThatWouldChange(site); rule != nil {
			return fmt.Sprintf("has its digest in a variable of its own, which the rule at %s does not reach; %s", rule.Origin, cure(site))
		}
		return ""
	}
	mayApply := func(rule policy.ImageRule) bool { return p.maySelectImage(&rule, site) }
	if len(p.Policy.Mirrors) == 0 && !slices.ContainsFunc(p.Policy.Images, mayApply) {
		return ""
	}
	return "is a digest without its repository, so no rule or mirror reaches it; " + cure(site)
}

func (p *Plan) unreachedBeyondMirror(site *locate.Site) string {
	const inValues = "set it in the chart's values, or exempt it from " + report.ImageUnreached
	if rule := p.ruleThatWouldChange(site); rule != nil {
		way := inValues
		if site.Parts != nil {
			way = fmt.Sprintf("add locations: [%s]", site.Parts)
		}
		return fmt.Sprintf("has no tag here, so it can only be mirrored, and the rule at %s is not applied; %s", rule.Origin, way)
	}
	if narrower := p.narrowerMirror(site); narrower != nil {
		return fmt.Sprintf("is a prefix that can only be moved as a whole, so the mirror at %s is not applied; shorten its from, or %s", narrower.Origin, inValues)
	}
	return ""
}

func (p *Plan) narrowerMirror(site *locate.Site) *mirror {
	if site.Form != guess.Prefix {
		return nil
	}
	return p.mirrors.below(imageref.NormalizePrefix(site.Reference))
}

// entryThatWouldChange names the rule or mirror that would change the site if it were reached, or is empty.
func (p *Plan) entryThatWouldChange(site *locate.Site) string {
	if rule := p.ruleThatWouldChange(site); rule != nil {
		return "the rule at " + rule.Origin.String()
	}
	moving := p.narrowerMirror(site)
	if r := p.mirrors.routes(asRepository(site, site.Reference).Name())[0]; r.moves() {
		moving = r.mirror
	}
	if moving == nil {
		return ""
	}
	return "the mirror at " + moving.Origin.String()
}

// ruleThatWouldChange returns the rule that would decide the site, unless it would leave it as it is.
// That meets no mustMatch.
func (p *Plan) ruleThatWouldChange(site *locate.Site) *policy.ImageRule {
	ref := asRepository(site, site.Reference)
	tag := ref.EffectiveTag()
	if site.Form != guess.Whole {
		ref = ref.WithTag(cmp.Or(ref.Tag, site.Tag)).WithDigest(cmp.Or(ref.Digest, site.Digest))
		tag = ref.Tag
	}
	routes := p.mirrors.routes(ref.Name())
	for i := range p.Policy.Images {
		rule := &p.Policy.Images[i]
		matching := matchingRoutes(rule, routes, tag)
		if matching == nil && site.Form == guess.Prefix && matchesUnder(rule, routes[0].source) {
			matching = routes
		}
		if matching == nil || !p.maySelectImage(rule, site) {
			continue
		}
		p.usage.record(i, unreached)
		if p.wouldChange(rule, site, ref, matching[0].source) {
			return rule
		}
		return nil
	}
	return nil
}

// matchesUnder reports a rule for some repository under a prefix, given with anyName.
func matchesUnder(rule *policy.ImageRule, source string) bool {
	prefix := strings.TrimSuffix(source, anyName) + "/"
	isUnder := func(repository string) bool { return strings.HasPrefix(repository, prefix) }
	return slices.ContainsFunc(rule.Match.Repositories(), isUnder)
}

// maySelectImage cannot fail the run for want of a namespace, which a note must not.
func (p *Plan) maySelectImage(rule *policy.ImageRule, site *locate.Site) bool {
	return !p.keepImages && rule.Select.Match(&p.Subject, site.Container) != manifest.NotSelected && !p.MayBeExempt(policy.FromImages, site.Container)
}

func (p *Plan) wouldChange(rule *policy.ImageRule, site *locate.Site, ref imageref.Ref, source string) bool {
	pullPolicy := pullPolicyOf(rule)
	switch mode := rule.Mode(); {
	case rule.Repository != "" && imageref.Normalize(rule.Repository) != source, rule.RollOnChange:
		return true
	case site.PullPolicy != nil && pullPolicy != "" && pullPolicy != site.PullPolicy.Value():
		return true
	case rule.Track != nil:
		return !p.isTrackedAlready(rule, ref, source)
	case rule.Tag != "" && rule.Tag != ref.Tag:
		return true
	case mode == policy.Float:
		return ref.Digest != ""
	case mode == policy.Keep, rule.ChartDigest == policy.KeepDigest && ref.Digest != "":
		return false
	case rule.Digest != "":
		return rule.Digest != ref.Digest
	}
	return ref.Digest == "" || ref.Tag != "" && ref.Digest != p.lock.Entries.Digest(source, ref.Tag)
}
