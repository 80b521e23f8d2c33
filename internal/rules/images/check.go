package images

import (
	"fmt"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/version"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// check judges a valid final reference.
func (p *Plan) check(d *decision) {
	if d.result == "" || d.site.Form != guess.Whole {
		return
	}
	site := d.site
	say := func(check, predicate string) { p.reportImage(check, site, d.result, predicate) }
	floats := d.rule != nil && d.rule.Mode() == policy.Float
	runs := policy.Runs("")
	if site.Pod != nil {
		runs = site.Pod.Runs
	}
	switch {
	case d.lacksDigest:
	case floats && !d.rule.RollOnChange && site.IsOwn && runs == policy.RunsAlways:
		say(report.FloatNoRollout, "floats, but a new push will not deploy; set rollOnChange: true at "+d.rule.Origin.String())
	case floats && d.rule.RollOnChange && !d.rolls() && runs != policy.RunsOnce:
		say(report.FloatNoRollout, "has no pod template here for rollOnChange to annotate, so a new push will not deploy; pin it instead")
	}
	p.checkOverrides(d)
	if site.NeedsVersion && (d.ref.Tag == "" || d.ref.Tag == imageref.Latest) {
		say(report.ImageValid, "needs a version tag: this operator refuses latest, and a digest without a tag")
	}
	if d.ref.Digest != "" || d.ref.EffectiveTag() != imageref.Latest || site.TagUnknown && d.ref.Tag == "" || d.lacksDigest {
		return
	}
	if d.pullPolicy == policy.IfNotPresent {
		say(report.StaleLatest, "follows latest with IfNotPresent, so each node keeps the build it pulled first; use a version, or a float or pin rule")
	}
	if !floats && !d.floatsAsMeant() {
		say(report.MutableTag, "follows latest, and no rule floats it on purpose; use a version, or a float or pin rule")
	}
}

// checkOverrides reports what a rule takes from the chart that may have been meant.
func (p *Plan) checkOverrides(d *decision) {
	rule := d.rule
	switch {
	case rule == nil:
	case d.ref.Tag == d.written.Tag:
		isReplaced := d.written.Digest != "" && d.resolved.Digest != "" && d.ref.Digest == d.resolved.Digest && d.ref.Digest != d.written.Digest
		if isReplaced && rule.ChartDigest == "" {
			p.reportWritten(report.ChartDigest, d.site, fmt.Sprintf("has its digest replaced with %s by the rule at %s; "+
				"give the rule chartDigest: keep if the vendor meant that pin, or chartDigest: replace if it is a stale default", d.ref.Digest, rule.Origin))
		}
	case !version.IsLower(d.ref.Tag, d.written.Tag):
	case rule.Track != nil:
		p.reportWritten(report.TagDowngrade, d.site, fmt.Sprintf(
			"is taken back to %s by track at %s; if the chart has moved on, widen that or raise the rule's tag", d.ref.Tag, rule.OriginOf("track")))
	default:
		p.reportWritten(report.TagDowngrade, d.site, fmt.Sprintf(
			"is taken back to %s by the rule at %s; if the chart has moved on, raise or remove the rule's tag", rule.Tag, rule.OriginOf("tag")))
	}
}

// checkPinned leaves out a prefix, which is no image.
func (p *Plan) checkPinned(d *decision) {
	if d.result == "" || d.isUnsettled || d.ref.Digest != "" || d.site.Digest != "" || p.Policy.Severity(report.Unpinned) == checkid.Off {
		return
	}
	switch {
	case d.site.Form == guess.Repository:
		p.reportImage(report.Unpinned, d.site, d.result, "has no digest here, so its tag can move; add a location that names its parts, or exempt it")
	case d.site.Form == guess.Whole && d.site.ChangesTag:
		p.reportImage(report.Unpinned, d.site, d.result, "has no digest, and its operator changes its tag; state the digest in a rule, or exempt it")
	case d.site.Form == guess.Whole:
		p.reportImage(report.Unpinned, d.site, d.result, "has no digest, so its tag can move; give it a rule with mode: pin")
	}
}
