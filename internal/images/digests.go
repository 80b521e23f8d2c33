package images

import (
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/lock"
	"github.com/pinfloat/pinfloat/internal/policy"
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
	// An image without a digest is not pinned, whatever the digest would be.
	isOptional := p.lock.IsOptional || p.isTrial && (d.rule.Resolve != policy.Live || d.written.Digest == "")
	isLive := d.rule.Resolve == policy.Live && !isOptional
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
	entry := lock.Entry{Repository: d.routes[0].source, Tag: tag}
	entry.Digest = p.lock.Entries.Digest(entry.Repository, tag)
	refresh := p.lock.Refresh
	switch {
	case entry.Digest == "" && isOptional:
		d.lacksDigest = true
		d.isUnsettled = p.lock.IsOptional
	case !isLive && entry.Digest == "" && refresh == nil:
		return &report.Fault{Check: report.LockMissing, Message: fmt.Sprintf("needs the digest of %s, %s", entry.Key(), p.lock.Advice)}
	case isLive || entry.Digest == "" || refresh != nil && refresh.Covers(entry):
		var fault *report.Fault
		entry.Digest, fault = ask(d.routes[0])
		if fault != nil {
			return &report.Fault{Check: fault.Check, Message: "cannot be resolved: " + fault.Message}
		}
	}
	d.resolved = entry
	return nil
}
