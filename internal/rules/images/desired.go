package images

import (
	"cmp"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// DesiredImage is what a pod that exists already should have in one field.
type DesiredImage struct {
	// Instead names what the policy would write, if that is not what the pod has.
	Instead string
	// Lookup is the image at the registry to ask. It has a digest unless its tag decides.
	Lookup imageref.Ref
	// GivenBy names what gives that digest.
	GivenBy string
	// WhyUnknown is set, and nothing else, if the policy has no result for the image.
	WhyUnknown string
	// Denials are for the image that the pod has. They are set in any case.
	Denials Denials
}

// Desired decides one field of a pod's owner. The rules' sources must ask no registry.
func (rules *Rules) Desired(target manifest.SelectorTarget, field locate.ImageField, keepsImages bool) DesiredImage {
	desired := rules.desired(target, field, keepsImages)
	if len(rules.policy.Deny) == 0 {
		return desired
	}
	if d := rules.AsWritten(Request{Field: &field, Target: &target}); d.Result != "" {
		desired.Denials = rules.denialsOf(d.Ref, d.routes, d.isExemptFrom(report.ImageDenied))
	}
	return desired
}

// DesiredIfInjected is for a container that the policy never saw. byPolicy is what Desired makes of it, and
// holds only if the container has that very digest, as when the webhook's own settings went through the policy.
func (rules *Rules) DesiredIfInjected(
	target manifest.SelectorTarget, field locate.ImageField, byPolicy DesiredImage,
) DesiredImage {
	d := rules.AsWritten(Request{Field: &field, Target: &target})
	if d.Result == "" || d.Ref.Digest != "" && byPolicy.Instead+byPolicy.WhyUnknown == "" {
		return byPolicy
	}
	desired := DesiredImage{Lookup: d.lookup(d.Ref), GivenBy: "its spec", Denials: byPolicy.Denials}
	if !d.Ref.IsDigestOnly() {
		desired.Lookup = desired.Lookup.WithDigest("")
	}
	return desired
}

func (rules *Rules) desired(target manifest.SelectorTarget, field locate.ImageField, keepsImages bool) DesiredImage {
	r := object.Unlogged(target, rules.policy)
	p := rules.Plan(r, []locate.ImageField{field}, keepsImages, nil)
	d := &p.images[0]
	if d.Result == "" && r.Log.Findings == nil {
		return DesiredImage{WhyUnknown: "its image is no valid reference"}
	}
	var desired DesiredImage
	if d.Result != "" {
		digest, givenBy := p.givenDigest(d)
		desired = DesiredImage{Instead: d.instead(digest), Lookup: d.lookup(d.Ref).WithDigest(digest), GivenBy: givenBy}
		if doubt := d.doubt(); doubt != "" && desired.Instead == "" {
			p.reportWritten(report.LockMissing, d, doubt)
		}
	}
	if r.Log.Findings != nil {
		return DesiredImage{WhyUnknown: r.Log.Findings[0].Message}
	}
	return desired
}

// instead names the result if the pod cannot have come from it. Where the lock
// file lacks the build, the pod's own digest and tracked tag may be the right ones.
func (d *Decision) instead(givenDigest string) string {
	if d.Field.Form != guess.Whole {
		if d.Route().Moves() {
			return d.Result
		}
		return ""
	}
	result := imageref.Parse(d.Result)
	if d.Build.Order != nil && d.LacksBuild && d.Build.Order.Has(d.Written.Tag) {
		result = result.WithTag(d.Written.Tag)
	}
	needsDigest := d.hasMode(policy.Pin) && givenDigest == ""
	switch {
	case needsDigest && (d.Written.Digest == "" || !isSameImage(result.WithDigest(d.Written.Digest), d.Written)):
		return result.WithDigest("").String() + " with its digest"
	case !needsDigest && !isSameImage(result, d.Written):
		return result.String()
	}
	return ""
}

// doubt says why the pod alone cannot tell what the policy made of its manifest, or is empty.
func (d *Decision) doubt() string {
	locked := cmp.Or(d.Build.Digest, d.LockedDigest)
	switch {
	case d.Rule == nil:
	case d.Rule.Track != nil && d.Build.Digest == "":
		return "is tracked, and the lock file has no tag for it"
	case d.Rule.ChartDigest == policy.KeepDigest && d.Ref.Tag != "" && d.Ref.Digest == d.Written.Digest &&
		locked != "" && locked != d.Ref.Digest:
		return "has another digest than the lock file, which chartDigest: keep may have left it"
	}
	return ""
}

// givenDigest is empty where the tag decides. A digest that only the pod names does not count
// beside a tag, since a chart's old pin is one way to be stale.
func (p *Plan) givenDigest(d *image) (digest, givenBy string) {
	const lockFile = "the lock file"
	switch {
	case d.Rule != nil && d.Rule.Digest != "":
		return d.Rule.Digest, "the rule at " + d.Rule.OriginOf("digest").String()
	case d.Build.Digest != "" && !d.isLocked():
		return "", ""
	case d.Build.Digest != "" && cmp.Or(d.Ref.Digest, d.Build.Digest) == d.Build.Digest:
		return d.Build.Digest, lockFile
	case d.Ref.IsDigestOnly(), d.Rule != nil && d.Ref.Digest != "":
		return d.Ref.Digest, "its spec"
	// Where a policy has rules, an entry that none of them uses here is for another workload, or left over.
	case len(p.Policy.Images) == 0:
		return d.LockedDigest, lockFile
	}
	return "", ""
}
