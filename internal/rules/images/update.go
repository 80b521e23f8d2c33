package images

import (
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/internal/oci/tags"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// reportSearch tells what a run that locks has met on its way to a build.
func (p *Plan) reportSearch(d *image) {
	search := d.Build.Search
	if search == nil || d.Fault != nil || d.Build.Digest == "" {
		return
	}
	if search.PassedOver != nil && !search.IsLastResort {
		p.reportWritten(report.TagPassedOver, d, describePassed(d.Build))
	}
	if search.HasLeftVariant {
		p.reportWritten(report.TagOutsideTrack, d, fmt.Sprintf("is locked at %s, which has left its variant; updates "+
			"now keep that one; to accept it, give the rule at %s that tag; to go back, delete the entry %q from %s, "+
			"and run pinfloat lock", d.Build.Tag, d.Rule.Origin, d.Build.Key(), p.LockFile))
	}
	if search.Untrackable != nil {
		p.reportWritten(report.TagOutsideTrack, d,
			"is locked at "+d.Build.Tag+", and an update will fail, since it "+search.Untrackable.Message)
	}
	if search.Hidden != "" {
		p.reportWritten(report.TagOutsideTrack, d, fmt.Sprintf("is tracked to %s, and cannot follow to %s, which has "+
			"another shape; if you want that version, give the rule at %s its tag, or use track: {pattern: ...}",
			d.Build.Tag, search.Hidden, d.Rule.Origin))
	}
	if search.IsUnlisted {
		p.reportWritten(report.TagOutsideTrack, d, fmt.Sprintf("is locked at %s, which the list of tags at %s lacks, "+
			"so it may lack newer tags too; a pull-through cache lists only what it holds, so give such a mirror "+
			"lookup: source", search.Locked.Tag, d.lookup(d.Ref).Repository))
	}
	p.reportRepush(d)
}

func describePassed(build builds.Build) string {
	passed := build.Search.PassedOver
	var groups []string
	for _, group := range grouping.By(passed, func(one *builds.PassedTag) (string, bool) { return one.Cause, true }) {
		var names []string
		for _, one := range group {
			names = append(names, one.Tag)
		}
		groups = append(groups, fmt.Sprintf("%s (%s)", strings.Join(names, ", "), group[0].Cause))
	}
	outcome := "is tracked to " + build.Tag
	switch {
	case build.Order == nil:
		outcome = "keeps its locked digest"
	case passed[0].Check == report.ImageUnsigned:
		outcome += ", the newest signed tag"
	}
	return outcome + "; passed over: " + strings.Join(groups, "; ")
}

func (p *Plan) reportRepush(d *image) {
	repush := p.repushOf(&d.Decision)
	if repush == nil {
		return
	}
	advice := "find out why before you take it, and deny the new digest if it is bad"
	had := "the lock file has "
	if repush.IsOfChart {
		had = "the chart ships "
		advice += "; chartDigest: keep in the rule at " + d.Rule.Origin.String() + " keeps the chart's"
	}
	before := len(p.Log.Findings)
	p.reportWritten(report.TagRepushed, d, fmt.Sprintf("has been pushed again: %s is now %s, and %s%s; %s",
		repush.Image, repush.New, had, repush.Old, advice))
	if len(p.Log.Findings) > before && !p.HidesValue(d.Field.Node) {
		d.repush = repush
	}
}

// repushOf is nil unless the build that a tag with a full version holds now is new to the lock file, and
// differs from one that is known for that tag. To leave a denied build is no re-push.
func (dc *Decider) repushOf(d *Decision) *report.Repush {
	search, locked := d.Build.Search, d.Build.Search.Locked
	if search.Sightings == nil || search.IsLastResort || !d.isLocked() {
		return nil
	}
	now := d.Build.Entry
	for _, waiting := range search.Waiting {
		if waiting.Tag == now.Tag {
			now.Digest = waiting.Digest
		}
	}
	repush := &report.Repush{Image: now.Image(), Old: locked.Digest, New: now.Digest}
	switch {
	case !tags.IsFullVersion(now.Tag), now.IsSameBuild(locked):
		return nil
	case now.Tag == locked.Tag:
	case d.Written.Tag == now.Tag && d.Written.Digest != "" && d.Ref.Digest == now.Digest:
		repush.Old = d.Written.Digest
		repush.IsOfChart = true
	default:
		return nil
	}
	if denied := dc.denied(d); repush.Old == repush.New || denied != nil && denied.Why(now.Tag, repush.Old) != "" {
		return nil
	}
	return repush
}
