package images

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/review"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Image is one site and what became of it.
type Image struct {
	Image  string `json:"image"`
	Result string `json:"result"`
	report.Place
	Suspected bool `json:"suspected"`
	// Rule and Mirror are the places of the entries that apply.
	Rule   string      `json:"rule,omitempty"`
	Mode   policy.Mode `json:"mode,omitempty"`
	Mirror string      `json:"mirror,omitempty"`
	// Note says why no rule applies, where one might be expected to.
	Note string `json:"note,omitempty"`

	// Lookup is the final reference at the registry to ask. It is empty if there is none to ask about.
	Lookup    imageref.Ref `json:"-"`
	Platforms []string     `json:"-"`
	// IsFinal is set if Result is a valid reference that can be shown.
	IsFinal bool `json:"-"`
	// Follows is a tag at that registry with the digest that the image takes it to have.
	// It is empty if there is none, or the policy silences digest-moved.
	Follows imageref.Ref `json:"-"`
	// LockKey and LockDigest are the lock file entry that the image uses.
	LockKey    string `json:"-"`
	LockDigest string `json:"-"`
	// Suggestion is the location that would cover a suspected image.
	Suggestion string `json:"-"`
}

// Final returns the final references, unique and sorted.
func Final(all []Image) (references []string) {
	for _, image := range all {
		if image.IsFinal {
			references = append(references, image.Result)
		}
	}
	slices.Sort(references)
	return slices.Compact(references)
}

func (o *objectImages) describe(d *decision) Image {
	site := d.site
	shown := site.Shown()
	image := Image{
		Image: shown, Result: shown, Place: o.Place(site.At), Note: d.note,
		Suspected: site.Suspected != "", Suggestion: site.Suggestion,
	}
	if d.rule != nil {
		image.Rule, image.Mode, image.Platforms = d.rule.Origin.String(), d.rule.Mode(), d.rule.Platforms
	}
	if d.resolved.Digest != "" && d.rule.Resolve != policy.Live {
		image.LockKey, image.LockDigest = d.resolved.WithDigest("").String(), d.resolved.Digest
	}
	if d.result != "" {
		image.Result = d.result
		if r := d.routes[0]; r.mirror != nil {
			image.Mirror = r.mirror.Origin.String()
		}
	}
	if d.result != "" && (!site.TagUnknown || d.ref.Tag != "" || d.ref.Digest != "") {
		image.IsFinal = true
		image.Lookup = d.ref.WithRepository(d.routes[0].lookup(d.ref.Repository))
		if tag, digest := o.followedTag(d); digest != "" && o.Enabled(checkid.DigestMoved, site.Container) {
			image.Follows = image.Lookup.WithTag(tag).WithDigest(digest)
		}
	}
	if o.HidesValue(site.Node) {
		image.Image, image.Result, image.IsFinal = review.Withheld, review.Withheld, false
	}
	return image
}

// followedTag returns the tag that the image's digest stands for. An image that had no tag stands for latest.
func (o *objectImages) followedTag(d *decision) (tag, digest string) {
	switch {
	case d.resolved.Digest != "":
		return d.resolved.Tag, d.resolved.Digest
	case d.ref.Tag != "":
		return d.ref.Tag, d.ref.Digest
	case d.site.TagUnknown:
		return "", ""
	// The lock file tells an earlier pass's digest from a chart's own.
	case d.written.Digest == "", o.Digests.Locked[d.routes[0].source+":"+imageref.Latest] == d.ref.Digest:
		return imageref.Latest, d.ref.Digest
	}
	return "", ""
}
