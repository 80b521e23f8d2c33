package images

import (
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// follow gives the decision the tag and digest that its series is locked at. It also settles which route it is on.
func (p *Plan) follow(d *decision) *report.Fault {
	start := d.ref.Tag
	series, err := d.rule.Track.From(start)
	if err != nil {
		return untrackable(d, err)
	}
	entryOn := func(r route) lock.Entry {
		return p.lock.Entries.Lookup(lock.Entry{Repository: r.source, Series: series.String()})
	}
	likeliest := slices.IndexFunc(d.routes, func(r route) bool { return entryOn(r).Digest != "" })
	d.routes = d.routes[max(likeliest, 0):]
	entry := entryOn(d.routes[0])
	// A chart that has passed the lock file must not be taken back unseen.
	fits := func(tag string) bool { return series.Has(tag) && (p.lock.IsRecord || !series.IsAbove(start, tag)) }
	isMissing := entry.Digest == "" || !fits(entry.Tag)
	wanted := fmt.Sprintf("the tag to track as %q", entry.Key())
	if series.Has(start) {
		wanted += ", at " + start + " or above"
	}
	if isMissing {
		entry = lock.Entry{Repository: entry.Repository, Series: entry.Series, Tag: start}
	}
	refresh := p.lock.Refresh
	var fault *report.Fault
	switch {
	case isMissing && p.toleratesMissing():
		p.leaveWithoutDigest(d)
		return nil
	case !isMissing && (refresh == nil || !refresh.Covers(entry)):
	case refresh == nil:
		return p.lockMissing(wanted)
	case refresh.From != nil:
		entry, fault = p.promote(entry, wanted, fits)
	default:
		entry, fault = p.newest(d, series, entry)
	}
	if fault == nil && entry.Digest != "" {
		d.resolved = entry
		d.order = &series
		d.ref = d.ref.WithTag(entry.Tag)
	}
	return fault
}

func untrackable(d *decision, cause error) *report.Fault {
	subject := "it has no tag to start from"
	if d.ref.Tag != "" {
		subject = fmt.Sprintf("the tag %s %v", d.ref.Tag, cause)
	}
	return &report.Fault{Check: report.ImageRule, Message: fmt.Sprintf(
		"cannot be tracked: %s; give the rule at %s a released version as its tag, or use track: {pattern: ...}", subject, d.rule.Origin)}
}

// isTrackedAlready reports an image that is at a tag which the lock file tracks, as the rule would write it.
func (p *Plan) isTrackedAlready(rule *policy.ImageRule, ref imageref.Ref, source string) bool {
	entry := p.lock.Entries.Tracked(source, ref.Tag)
	digests := map[policy.Mode]string{policy.Pin: entry.Digest, policy.Keep: ref.Digest}
	return entry.Digest != "" && ref.Digest == digests[rule.Mode()]
}
