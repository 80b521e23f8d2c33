package images

import (
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/mirror"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// checkReach reports a change that the policy asks for, and that the field does not allow.
func (p *Plan) checkReach(d *image) {
	field, other := d.Field, d.reachedAs
	var predicate string
	switch {
	// The merged policy has applied its rules to this image, and checks its signatures.
	case other != nil && other.hasKnownTag() && !other.LacksBuild:
		return
	case p.Policy.Severity(report.ImageUnreached) == checkid.Off:
	case d.isLeftOut:
		predicate = p.leftOut(d)
	case field.Suspicion == nil && field.Form == guess.Whole && field.ManagedBy != locate.ManagedByRegistry &&
		!field.ChangesTag:
	// What a rendered release makes of its values is judged in the objects that it deploys.
	case field.IsInRenderedRelease:
		return
	case field.Form == guess.Digest:
		predicate = p.unreachedDigest(d)
	// The part of such an image that is fixed is a field of its own.
	case field.ManagedBy != "" && field.ManagedBy != locate.ManagedByRegistry:
	case field.Form != guess.Whole && (field.Suspicion == nil || other != nil && other.Field.Form != guess.Whole):
		predicate = p.unreachedBeyondMirror(d)
	case field.Suspicion != nil:
		if entry := p.entryThatWouldChange(d); entry != "" {
			predicate = fmt.Sprintf("is in no location, so %s does not reach it; %s", entry, p.cure(d))
		}
	case field.ManagedBy == locate.ManagedByRegistry:
		if entry := p.entryThatWouldChange(d); entry != "" {
			predicate = fmt.Sprintf("names no registry, and its operator does not take that for Docker Hub, "+
				"so %s is not applied; %s", entry, p.orExempt(d, "put the registry into its name"))
		}
	case d.LacksBuild:
		d.isNamedInVain = d.isNamedByRule()
		predicate = fmt.Sprintf("has its tag changed by the operator, so no digest is looked up for the rule at %s; %s",
			d.Rule.Origin, p.orExempt(d, "state the digest in a rule for this image"))
	}
	if predicate == "" && d.Signatures != nil {
		predicate = p.unreachedBySignatures(d)
	}
	if predicate == "" {
		return
	}
	severity := p.Policy.Severity(report.ImageUnreached)
	if d.isNamedInVain {
		severity = p.Policy.SeverityOr(report.ImageUnreached, report.Error)
	}
	p.reportWrittenAs(severity, report.ImageUnreached, d, predicate)
}

func (p *Plan) leftOut(d *image) string {
	if entry := p.entryThatWouldChange(d); entry != "" {
		return "is exempt in another layer, so " + entry + " does not reach it; remove that exemption"
	}
	return ""
}

// ifReached decides an unreached image, and records that its rule has met one.
func (p *Plan) ifReached(d *image) *Decision {
	would := p.IfReached(d.Request)
	if would.Exemption != nil {
		p.LogExemption(policy.FromImages, d.Field.Container, would.Exemption)
	}
	if would.Rule != nil && !d.Field.IsPossible() {
		p.usage.record(would.ruleIndex, unreached)
		d.isNamedInVain = would.isChangedByRule() && would.isNamedByRule()
	}
	return &would
}

// unreachedDigest is for a digest in a variable of its own.
// Without its repository, any rule or mirror may be meant for it.
func (p *Plan) unreachedDigest(d *image) string {
	field := d.Field
	if !field.IsLoneDigest() {
		if would := p.ifReached(d); would.isChangedByRule() {
			return fmt.Sprintf("has its digest in a variable of its own, which the rule at %s does not reach; %s",
				would.Rule.Origin, p.cure(d))
		}
		return ""
	}
	var modes []policy.Mode
	for _, rule := range p.Policy.Images {
		if rule.Select.Match(d.Target, field.Container) != manifest.NotSelected {
			modes = append(modes, rule.Mode())
		}
	}
	if modes != nil && (d.KeepsImages || p.MayBeExempt(policy.FromImages, field.Container)) {
		modes = nil
	}
	if modes == nil && len(p.Policy.Mirrors) == 0 {
		return ""
	}
	d.isNamedInVain = slices.Contains(modes, policy.Float) || slices.Contains(modes, policy.Pin)
	return "is a digest without its repository, so no rule or mirror reaches it; " + p.cure(d)
}

func (p *Plan) unreachedBeyondMirror(d *image) string {
	if would := p.ifReached(d); would.isChangedByRule() {
		way := p.orExempt(d, "set its tag in the chart's values")
		if d.Field.Parts != nil {
			way = fmt.Sprintf("add locations: [%s]", d.Field.Parts)
		}
		return fmt.Sprintf("has no tag here, so it can only be mirrored, and the rule at %s is not applied; %s",
			would.Rule.Origin, way)
	}
	if narrower := p.narrowerMirror(d.Field); narrower != nil {
		return fmt.Sprintf("is a prefix that can only be moved as a whole, so the mirror at %s is not applied; %s",
			narrower.Origin, p.orExempt(d, "shorten its from, "+inValues))
	}
	return ""
}

// narrowerMirror returns one that is for only some of the repositories under a prefix, or nil.
func (p *Plan) narrowerMirror(field *locate.ImageField) *mirror.Mirror {
	if field.Form != guess.Prefix {
		return nil
	}
	return p.mirrors.Below(imageref.NormalizePrefix(field.Reference))
}

// entryThatWouldChange names the rule or mirror that would change the image if it were reached, or is empty.
func (p *Plan) entryThatWouldChange(d *image) string {
	would := p.ifReached(d)
	moving := p.narrowerMirror(d.Field)
	switch {
	case would.isChangedByRule():
		return "the rule at " + would.Rule.Origin.String()
	case would.isMirrored() && (would.Rule == nil || would.Result != would.Written.String()):
		moving = would.Route().Mirror
	case moving == nil:
		return ""
	}
	return "the mirror at " + moving.Origin.String()
}
