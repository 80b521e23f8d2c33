package images

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/oci/platform"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/mirror"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func ruleFault(format string, args ...any) *report.Fault {
	return &report.Fault{Check: report.ImageRule, Message: fmt.Sprintf(format, args...)}
}

// wouldShowLogin reports a rule that would turn user:password@host into the valid image user:password.
func (d *Decision) wouldShowLogin() bool {
	return (d.Rule.Repository == "" || d.Rule.Tag == "") && imageref.HasLogin(d.Written.String())
}

// applyRule settles the repository and the tag, and whether the written digest stays.
func (dc *Decider) applyRule(d *Decision, batch *lookups.Lookups) *report.Fault {
	rule := d.Rule
	if rule.Repository != "" {
		d.Ref = d.Ref.WithRepository(rule.Repository)
		d.routes = dc.mirrors.Routes(d.Ref.Name())
	}
	if rule.Tag != "" {
		d.Ref = d.Ref.WithTag(rule.Tag)
	}
	if d.isTracked() && imageref.IsRepository(d.Ref.Repository) {
		if fault := dc.track(d, batch); fault != nil {
			return fault
		}
	}
	if d.Ref.IsDigestOnly() && !d.isTracked() {
		if fault := dc.refuseDigestOnly(d, batch); fault != nil {
			return fault
		}
	}
	keepsTag := d.Ref.Tag == d.Written.Tag
	switch mode := rule.Mode(); {
	case mode == policy.Float && d.Ref.IsDigestOnly():
		// It is tracked, so its tag is yet to come.
	case rule.Digest != "":
		d.Ref = d.Ref.WithDigest(rule.Digest)
	// The operator pulls another tag, so no digest is looked up to replace the chart's.
	case mode == policy.Pin && d.Field.ChangesTag && keepsTag:
		d.LacksBuild = !d.Ref.IsDigestOnly()
	case keepsTag && (mode == policy.Keep || rule.ChartDigest == policy.KeepDigest),
		mode == policy.Pin && d.Ref.IsDigestOnly():
	default:
		d.Ref = d.Ref.WithDigest("")
	}
	return nil
}

// refuseDigestOnly fails a rule that would ship the digest of an image without a tag, unless it says so.
func (dc *Decider) refuseDigestOnly(d *Decision, batch *lookups.Lookups) *report.Fault {
	rule, problem := d.Rule, "it cannot float"
	switch mode := rule.Mode(); {
	case mode == policy.Keep, rule.Digest != "", rule.ChartDigest == policy.KeepDigest:
		return nil
	case mode == policy.Pin:
		if dc.isOwnPin(d, batch) {
			return nil
		}
		problem = "the pin at " + rule.Origin.String() + " cannot tell whether that build is an old one"
	}
	d.lacksTagForRule = true
	return ruleFault("has a digest and no tag, so %s; %s", problem, d.tagAdvice())
}

// isOwnPin reports the digest that an earlier pass gave an image without a tag, which is that of latest.
func (dc *Decider) isOwnPin(d *Decision, batch *lookups.Lookups) bool {
	return slices.ContainsFunc(d.routes, func(route mirror.Route) bool {
		build, _ := dc.sources.Current(builds.Want{
			Repository: route.Source, LookupName: route.LookupName(d.Ref.Repository), Tag: imageref.Latest,
			Rule: d.Rule, Digest: d.Written.Digest,
		}, batch)
		return build.Digest == d.Written.Digest
	})
}

// track gives the image the tag that its series is at.
func (dc *Decider) track(d *Decision, batch *lookups.Lookups) *report.Fault {
	want := builds.Tracking(d.Rule, d.Ref.Tag)
	if want.Series == nil {
		return want.Untrackable
	}
	want.Conditions = []builds.Condition{hasPlatforms(d), dc.isSigned(d)}
	fault := dc.findBuild(d, want, batch)
	if d.Build.Digest != "" {
		d.Ref = d.Ref.WithTag(d.Build.Tag)
	}
	return fault
}

// hasPlatforms is the condition that a tracked build offers those of its rule.
func hasPlatforms(d *Decision) builds.Condition {
	return func(_, digest string, batch *lookups.Lookups) (refusal, fault *report.Fault) {
		if d.Rule.Platforms == nil {
			return nil, nil
		}
		pending := len(batch.Pending)
		build := d.lookup(d.Ref).WithDigest(digest)
		offered, fault := batch.Platforms(build)
		missing, failure := platform.MissingManifests(batch, build, d.Rule.Platforms)
		fault = cmp.Or(fault, failure)
		switch lack := cmp.Or(platform.Lack(offered, d.Rule.Platforms), missing); {
		case fault != nil && fault.Check == report.ImageNotFound:
			return &report.Fault{Check: fault.Check, Message: "the registry does not serve its digest"}, nil
		case fault == nil && len(batch.Pending) == pending && lack != "":
			return &report.Fault{Check: report.PlatformMissing, Message: "it " + lack}, nil
		}
		return nil, fault
	}
}

// addDigest finds the build that a pin or rollOnChange needs, unless track has found it.
func (dc *Decider) addDigest(d *Decision, batch *lookups.Lookups) (fault *report.Fault) {
	pins := d.hasMode(policy.Pin) && d.Ref.Digest == ""
	switch {
	case d.Rule == nil, !pins && d.Rule.Track == nil && (!d.Rule.RollOnChange || !canRoll(d.Field)):
	case d.Field.ChangesTag:
		d.LacksBuild = true
	case d.Rule.Track != nil:
	case d.Field.TagUnknown && d.Ref.Tag == "":
		fault = ruleFault("has its tag chosen by the operator, so there is no digest to look up; "+
			"give the rule at %s a tag", d.Rule.Origin)
	default:
		fault = dc.findBuild(d, builds.Want{Tag: plainTag(d.Ref)}, batch)
	}
	if pins {
		d.Ref = d.Ref.WithDigest(d.Build.Digest)
	}
	return fault
}

// findBuild asks the run's sources. An image that is mirrored already may have several
// possible sources, so it first settles on the one that an earlier pass would have used.
func (dc *Decider) findBuild(d *Decision, want builds.Want, batch *lookups.Lookups) (fault *report.Fault) {
	want.Rule = d.Rule
	if want.Tag == plainTag(d.Written) || want.IsLive() {
		want.Digest = d.Written.Digest
	}
	want.Denied = dc.denied(d)
	wantOn := func(route mirror.Route) builds.Want {
		want.Repository, want.LookupName = route.Source, route.LookupName(d.Ref.Repository)
		return want
	}
	wasUsed := func(route mirror.Route) bool {
		if !want.IsLive() || want.Digest == "" {
			return !want.IsLive() && dc.sources.Locked.Has(wantOn(route))
		}
		build, _ := dc.sources.Find(wantOn(route), batch)
		return build.Digest == d.Written.Digest
	}
	if len(d.routes) > 1 {
		d.routes = d.routes[max(slices.IndexFunc(d.routes, wasUsed), 0):]
	}
	d.Build, fault = dc.sources.Find(wantOn(d.Route()), batch)
	d.LacksBuild = fault == nil && d.Build.Digest == ""
	return fault
}
