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
	// IgnoresMove is set where the policy silences digest-moved.
	IgnoresMove bool `json:"-"`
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

func (a *application) describe(d *decision) Image {
	site := d.site
	image := Image{
		Image: imageref.Redact(site.Reference), Result: imageref.Redact(site.Reference), Place: a.Place(site.At), Note: d.note,
		Suspected: site.Suspected != "", Suggestion: site.Suggestion, LockKey: d.lockKey, LockDigest: d.lockDigest,
	}
	if d.rule != nil {
		image.Rule, image.Mode, image.Platforms = d.rule.Origin.String(), d.rule.Mode(), d.rule.Platforms
	}
	if d.result != "" {
		image.Result = d.result
		if r := d.routes[0]; r.mirror != nil {
			image.Mirror = r.mirror.Origin.String()
		}
	}
	if d.result != "" && (!site.TagUnknown || d.ref.Tag != "" || d.ref.Digest != "") {
		image.IsFinal, image.Lookup = true, d.ref.WithRepository(d.routes[0].lookup(d.ref.Repository))
		image.IgnoresMove = d.ref.Digest != "" && !a.Enabled(checkid.DigestMoved, site.Container)
	}
	if a.IsSecret() {
		image.Image, image.Result, image.IsFinal = review.Withheld, review.Withheld, false
	}
	return image
}
