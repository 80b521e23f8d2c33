package images

import (
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/version"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// maxLookBack bounds the tags that are tried in the search for a signed one.
const maxLookBack = 10

// newest moves the entry to the highest tag that has its signatures, and never down. It has no digest while a
// question is open. If no tag has them it takes the highest, which the audit refuses whatever another layer silences.
func (p *Plan) newest(d *decision, series version.Series, entry lock.Entry) (lock.Entry, *report.Fault) {
	repository := d.routes[0].lookup(d.ref.Repository)
	tags, fault := p.questions.Tags(repository)
	if tags == nil {
		return lock.Entry{}, unresolved(fault)
	}
	listed, _ := p.newestListed.Get(repository+" "+series.String(), func() ([]string, error) { return series.Newest(tags, maxLookBack), nil })
	candidates := downTo(entry.Tag, series, listed)
	if candidates == nil {
		return entry, &report.Fault{Check: report.ImageNotFound, Message: fmt.Sprintf(
			"cannot be tracked: none of the %d tags of %s is in %s; check track at %s", len(tags), repository, series, d.rule.OriginOf("track"))}
	}
	var highest lock.Entry
	var passed []passedTag
	for _, tag := range candidates {
		digest, fault := p.questions.Digest(imageref.Ref{Repository: repository, Tag: tag})
		if passed != nil && fault != nil && fault.Check == report.ImageNotFound {
			passed = append(passed, passedTag{tag, "it is not in the registry"})
			continue
		}
		if digest == "" {
			return lock.Entry{}, unresolved(fault)
		}
		build := entry.WithDigest(digest)
		build.Tag = tag
		isSigned, fault := p.isSigned(d, d.ref.WithTag(tag).WithDigest(digest))
		switch {
		case isSigned:
			p.reportPassedOver(d, tag, passed)
			return build, nil
		case fault == nil || fault.Check != report.ImageUnsigned:
			return lock.Entry{}, unresolved(fault)
		case passed == nil:
			highest = build
		}
		passed = append(passed, passedTag{tag, fault.Message})
	}
	d.alsoUnsigned = candidates[1:]
	return highest, nil
}

// downTo returns the tags to try, highest first. The floor is one even if the listing lacks it.
func downTo(floor string, series version.Series, newest []string) (candidates []string) {
	for _, tag := range newest {
		if series.IsAbove(tag, floor) {
			candidates = append(candidates, tag)
		}
	}
	if series.Has(floor) && len(candidates) < maxLookBack {
		candidates = append(candidates, floor)
	}
	return candidates
}

type passedTag struct{ tag, cause string }

func (p *Plan) reportPassedOver(d *decision, taken string, passed []passedTag) {
	if passed == nil {
		return
	}
	var groups []string
	for _, group := range grouping.By(passed, func(one *passedTag) (string, bool) { return one.cause, true }) {
		var tags []string
		for _, one := range group {
			tags = append(tags, one.tag)
		}
		groups = append(groups, fmt.Sprintf("%s (%s)", strings.Join(tags, ", "), group[0].cause))
	}
	p.reportWritten(report.TagPassedOver, d.site, fmt.Sprintf("is tracked to %s, the newest signed tag; passed over: %s", taken, strings.Join(groups, "; ")))
}
