package images

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Lock is the lock file as the rules see it.
type Lock struct {
	Entries lock.Entries
	// Advice tells the user how to add a missing entry.
	Advice string
	// Refresh is set while writing the file. Missing entries are then asked for too.
	Refresh *lock.Refresh
	// IsOptional asks no registry, and leaves an image without the digest that the file lacks.
	IsOptional bool
	// IsRecord takes the file for what was deployed: it may lack entries, and a tracked tag holds even below the manifest's.
	IsRecord bool
}

// findDigest sets the decision's resolved tag, and settles which route it is on.
func (p *Plan) findDigest(d *decision) *report.Fault {
	if d.site.TagUnknown && d.ref.Tag == "" {
		return &report.Fault{Check: report.ImageRule, Message: fmt.Sprintf(
			"has its tag chosen by the operator, so there is no digest to look up; give the rule at %s a tag", d.rule.Origin)}
	}
	tag := d.ref.WithDigest("").EffectiveTag()
	ask := func(r route) (string, *report.Fault) {
		return p.questions.Digest(imageref.Ref{Repository: r.lookup(d.ref.Repository), Tag: tag})
	}
	refresh := p.lock.Refresh
	isPromotion := refresh != nil && refresh.From != nil
	if isPromotion && d.rule.Resolve == policy.Live {
		d.lacksDigest = true
		d.isUnsettled = true
		return nil
	}
	// An image without a digest is not pinned, whatever the digest would be.
	isLive := d.rule.Resolve == policy.Live && !p.lock.IsOptional && (!p.isTrial || d.written.Digest != "")
	likeliest := slices.IndexFunc(d.routes, func(r route) bool {
		if !isLive {
			return p.lock.Entries.Digest(r.source, tag) != ""
		}
		if d.written.Digest == "" {
			return false
		}
		digest, _ := ask(r)
		return digest == d.written.Digest
	})
	d.routes = d.routes[max(likeliest, 0):]
	entry := p.lock.Entries.Lookup(lock.Entry{Repository: d.routes[0].source, Tag: tag})
	isMissing := entry.Digest == "" && !isLive
	wanted := "the digest of " + entry.Image()
	var fault *report.Fault
	switch {
	case isMissing && p.toleratesMissing():
		p.leaveWithoutDigest(d)
	case isMissing && refresh == nil:
		return p.lockMissing(wanted)
	case !isMissing && !isLive && (refresh == nil || !refresh.Covers(entry)):
	case isPromotion:
		entry, fault = p.promote(entry, wanted, func(other string) bool { return other == tag })
	default:
		var digest string
		digest, fault = ask(d.routes[0])
		entry = entry.WithDigest(digest)
		fault = unresolved(fault)
	}
	if fault == nil {
		d.resolved = entry
	}
	return fault
}

func (p *Plan) toleratesMissing() bool { return p.lock.IsOptional || p.lock.IsRecord || p.isTrial }

func (p *Plan) leaveWithoutDigest(d *decision) {
	d.lacksDigest = true
	d.isUnsettled = p.lock.IsOptional || p.lock.IsRecord
}

func (p *Plan) lockMissing(wanted string) *report.Fault {
	return &report.Fault{Check: report.LockMissing, Message: fmt.Sprintf("needs %s, %s", wanted, p.lock.Advice)}
}

// unresolved makes a registry's fault, or nil, complete the sentence about an image.
func unresolved(fault *report.Fault) *report.Fault {
	if fault == nil {
		return nil
	}
	return &report.Fault{Check: fault.Check, Message: "cannot be resolved: " + fault.Message}
}

// promote takes an entry from the other lock file.
func (p *Plan) promote(own lock.Entry, wanted string, fits func(tag string) bool) (lock.Entry, *report.Fault) {
	refresh := p.lock.Refresh
	if !refresh.Covers(own) {
		return own, &report.Fault{Check: report.LockMissing, Message: fmt.Sprintf("needs %s, which the lock file lacks and --only leaves out; widen --only, or run lock without --from", wanted)}
	}
	found := refresh.From.Find(own, fits)
	if found.Digest == "" {
		return own, &report.Fault{Check: report.LockMissing, Message: fmt.Sprintf(
			"needs %s, which %s lacks; lock it there first, or leave it out with --only", wanted, refresh.From.Path)}
	}
	found.Build = cmp.Or(found.Build, own.WithDigest(found.Digest).Build)
	return found, nil
}
