package images

import (
	"cmp"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/resolve"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/review"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Wanted is what a container that exists already should run.
type Wanted struct {
	// Instead names what the policy would write, if that is not the container's image.
	Instead string
	// Lookup is the image at the registry to ask. It has a digest unless its tag decides.
	Lookup imageref.Ref
	// GivenBy names what gives that digest.
	GivenBy string
}

// Wanted decides one container's image, and asks no registry: the rules' Lock must be an optional record.
// It returns false, with a finding in the review, if the policy has no result for the image.
func (rules *Rules) Wanted(r *review.Review, site *locate.Site, keepImages bool) (Wanted, bool) {
	p := &Plan{Rules: rules, Review: r, questions: new(resolve.Resolver).Questions(), keepImages: keepImages}
	d := p.decide(site)
	if d.result == "" {
		return Wanted{}, false
	}
	if doubt := p.doubtAbout(&d); doubt != "" {
		p.reportWritten(report.LockMissing, site, doubt)
		return Wanted{}, false
	}
	result := imageref.Parse(d.result)
	digest, givenBy := p.givenDigest(&d)
	wanted := Wanted{Lookup: d.ref.WithRepository(d.routes[0].lookup(d.ref.Repository)).WithDigest(digest), GivenBy: givenBy}
	// Such a rule would take its tag's digest, which the comparison asks for anyway.
	pinsToTag := d.rule != nil && d.rule.Mode() == policy.Pin && digest == ""
	if pinsToTag {
		result = result.WithDigest(d.written.Digest)
	}
	switch {
	case pinsToTag && (d.written.Digest == "" || !isSameImage(result, d.written)):
		wanted.Instead = result.WithDigest("").String() + " with its digest"
	case !isSameImage(result, d.written):
		wanted.Instead = d.result
	}
	return wanted, true
}

// doubtAbout says why the pod alone cannot tell what the policy made of its manifest, or is empty.
func (p *Plan) doubtAbout(d *decision) string {
	if d.rule == nil {
		return ""
	}
	locked := cmp.Or(d.resolved.Digest, p.lock.Entries.Digest(d.routes[0].source, d.ref.Tag))
	switch {
	case d.rule.Track != nil && d.resolved.Digest == "":
		return "is tracked, and the lock file has no tag for it"
	case d.rule.ChartDigest == policy.KeepDigest && d.ref.Digest == d.written.Digest && locked != "" && locked != d.ref.Digest:
		return "has another digest than the lock file, which chartDigest: keep may have left it"
	}
	return ""
}

// givenDigest is empty where the tag decides. A digest that only the pod names does not count
// beside a tag, since a chart's old pin is one way to be stale.
func (p *Plan) givenDigest(d *decision) (digest, givenBy string) {
	const lockFile = "the lock file"
	switch {
	case d.rule != nil && d.rule.Digest != "":
		return d.rule.Digest, "the rule at " + d.rule.OriginOf("digest").String()
	case d.resolved.Digest != "" && d.rule.Resolve == policy.Live:
		return "", ""
	case d.resolved.Digest != "" && cmp.Or(d.ref.Digest, d.resolved.Digest) == d.resolved.Digest:
		return d.resolved.Digest, lockFile
	case d.ref.IsDigestOnly(), d.rule != nil && d.ref.Digest != "":
		return d.ref.Digest, "its spec"
	// Beside rules, an entry that none of them uses here is for another workload, or left over.
	case len(p.Policy.Images) == 0:
		return p.lock.Entries.Digest(d.routes[0].source, d.ref.WithDigest("").EffectiveTag()), lockFile
	}
	return "", ""
}
