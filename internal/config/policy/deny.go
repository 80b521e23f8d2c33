package policy

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// Denial is an entry of deny. It has either Match or Digests.
type Denial struct {
	Origin  Origin
	Match   imageref.Patterns
	Digests []string
	Reason  string
}

// Names takes a normalised repository, and a tag that is empty for an image with only a digest.
func (d *Denial) Names(name, tag string) bool {
	return slices.ContainsFunc(d.Match, func(pattern imageref.Pattern) bool { return pattern.Matches(name, tag) })
}

// AppliesToDigest is false only where the entry lists digests, and none of these.
func (d *Denial) AppliesToDigest(digests ...string) bool {
	return d.Digests == nil ||
		slices.ContainsFunc(digests, func(digest string) bool { return slices.Contains(d.Digests, digest) })
}

func denialFormat() codec[*Denial] {
	finish := func(r *reader, n *yamledit.Node, _ *Denial) { r.exactlyOne(n, "match", "digest") }
	digest := textThat(imageref.IsDigest, "a digest, which is sha256: and 64 lower-case hex digits")
	entry := object(func(d *Denial) *Origin { return &d.Origin }, finish,
		key("match", "The images to refuse, as in a rule's match.", patterns(),
			func(d *Denial) *imageref.Patterns { return &d.Match }),
		key("digest", "The builds to refuse, under any name.", oneOrMore(digest, notEmpty),
			func(d *Denial) *[]string { return &d.Digests }),
		required(key("reason", "Why. It stands in each finding.", someText(),
			func(d *Denial) *string { return &d.Reason })),
	)
	return convert(entry, func(d Denial) *Denial { return &d })
}
