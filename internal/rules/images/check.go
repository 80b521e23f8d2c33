package images

import (
	"fmt"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/tags"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// checkFinal reports on a valid final reference.
func (p *Plan) checkFinal(d *image) {
	if d.Result == "" || d.Field.Form != guess.Whole {
		return
	}
	field := d.Field
	say := func(check, predicate string) { p.reportImage(check, d, d.Result, predicate) }
	floats := d.hasMode(policy.Float)
	runs := policy.Runs("")
	if field.Pod != nil {
		runs = field.Pod.Runs
	}
	switch {
	case d.LacksBuild:
	case floats && !d.Rule.RollOnChange && field.IsOwn && runs == policy.RunsAlways:
		say(report.FloatNoRollout, "floats, but a new push will not deploy; set rollOnChange: true at "+
			d.Rule.Origin.String()+p.andItsOtherUses(d)+p.andItsUseWithoutTag(d))
	case floats && d.Rule.RollOnChange && !d.rolls() && runs != policy.RunsOnce:
		say(report.FloatNoRollout, "has no pod template here for rollOnChange to annotate, "+
			"so a new push will not deploy; "+p.pinAdvice(d))
	}
	p.checkOverrides(d)
	if field.NeedsVersion && (d.Ref.Tag == "" || d.Ref.Tag == imageref.Latest) {
		say(report.ImageValid, "needs a version tag: this operator refuses latest, and a digest without a tag")
	}
	if d.Ref.Digest != "" || d.Ref.EffectiveTag() != imageref.Latest || field.TagUnknown && d.Ref.Tag == "" ||
		d.LacksBuild {
		return
	}
	if d.pullPolicyInForce == policy.IfNotPresent {
		say(report.StaleLatest, "follows latest with IfNotPresent, so each node keeps the build it pulled first; "+
			"use a version, or "+p.pinAdvice(d))
	}
	if !floats && !d.floatsAsMeant() {
		say(report.MutableTag, "follows latest, and no rule floats it on purpose; use a version, or "+
			p.pinAdvice(d))
	}
}

// checkOverrides reports what a rule takes from the chart that may have been meant.
func (p *Plan) checkOverrides(d *image) {
	rule := d.Rule
	switch {
	case rule == nil:
	case d.Ref.Tag == d.Written.Tag:
		isReplaced := d.Written.Digest != "" && d.Build.Digest != "" && d.Ref.Digest == d.Build.Digest &&
			d.Ref.Digest != d.Written.Digest
		if isReplaced && rule.ChartDigest == "" {
			p.reportChartDigest(d)
		}
	case !tags.IsLower(d.Ref.Tag, d.Written.Tag):
	case rule.Track != nil:
		p.reportWritten(report.TagDowngrade, d, fmt.Sprintf(
			"is taken back to %s by track at %s; if the chart has moved on, widen that or raise the rule's tag",
			d.Ref.Tag, rule.OriginOf("track")))
	default:
		p.reportWritten(report.TagDowngrade, d, fmt.Sprintf(
			"is taken back to %s by the rule at %s; if the chart has moved on, raise or remove the rule's tag",
			rule.Tag, rule.OriginOf("tag")))
	}
}

// reportChartDigest fails only a rule for every image, since that may have met a pin which a vendor meant.
func (p *Plan) reportChartDigest(d *image) {
	severity, verb := p.Policy.Severity(report.ChartDigest), "would have"
	if d.isNamedByRule() {
		severity = p.Policy.SeverityOr(report.ChartDigest, report.Note)
	}
	if severity != report.Error {
		verb = "has"
	}
	p.reportWrittenAs(severity, report.ChartDigest, d, fmt.Sprintf("%s its digest replaced with %s by the rule at %s; "+
		"give the rule chartDigest: keep if the vendor meant that pin, "+
		"or chartDigest: replace if it is a stale default",
		verb, d.Ref.Digest, d.Rule.Origin))
}

// checkPinned reports a final image without a digest. A prefix is no image, so it is left out.
func (p *Plan) checkPinned(d *image) {
	if d.Result == "" || d.IsUnsettled || d.Ref.Digest != "" || d.Field.Digest != "" ||
		p.Policy.Severity(report.Unpinned) == checkid.Off {
		return
	}
	switch {
	case d.Field.Form == guess.Repository:
		p.reportImage(report.Unpinned, d, d.Result,
			"has no digest here, so its tag can move; add a location that names its parts, or exempt it")
	case d.Field.Form == guess.Whole && d.Field.ChangesTag:
		p.reportImage(report.Unpinned, d, d.Result,
			"has no digest, and its operator changes its tag; state the digest in a rule, or exempt it")
	case d.Field.Form == guess.Whole:
		p.reportImage(report.Unpinned, d, d.Result, "has no digest, so its tag can move; "+p.pinAdvice(d))
	}
}
