package images

import (
	"cmp"
	"slices"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Copy is an image that a mirror moves.
type Copy struct {
	// Source and Target are repositories, or prefixes of them.
	Source, Target string
	// Tag and Digest are both empty if the manifests do not say what is pulled.
	Tag, Digest string
	// IsLocked is set if the lock file gives Digest for Tag.
	IsLocked bool
}

// copy is the build that the output names, which for an image without a digest is whatever its tag has.
func (d *Decision) copy() Copy {
	r := d.Route()
	var c Copy
	c.Source, _ = cutAnyName(r.Source)
	c.Target, _ = cutAnyName(r.Target(d.Ref.Repository))
	switch {
	case d.hasKnownTag() && d.Field.ChangesTag:
		c.Digest = d.Ref.Digest
	case d.hasKnownTag():
		c.Tag = cmp.Or(d.Build.Tag, d.Ref.EffectiveTag())
		c.Digest = d.Ref.Digest
	case d.Field.Form == guess.Repository:
		whole := wholeReference(d.Field)
		c.Tag, c.Digest = whole.Tag, whole.Digest
	}
	if d.rolls() {
		c.Digest = d.Build.Digest
	}
	c.IsLocked = c.Digest != "" && (c.Digest == d.Build.Digest || c.Digest == d.LockedDigest)
	return c
}

// Pairs returns the copies as references, unique and sorted. Where several
// builds would go to one tag, the tag's own build gets it, and the others go by digest.
func (inventory *Inventory) Pairs() []report.Pair {
	rank := func(c Copy) int {
		if c.IsLocked || c.Digest == "" {
			return 0
		}
		return 1
	}
	copies := slices.SortedFunc(slices.Values(inventory.Copies), func(a, b Copy) int {
		return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Tag, b.Tag), rank(a)-rank(b),
			cmp.Compare(a.Digest, b.Digest), cmp.Compare(a.Source, b.Source))
	})
	copies = slices.Compact(copies)
	pairs := make([]report.Pair, len(copies))
	for i, c := range copies {
		source := imageref.Ref{Repository: c.Source, Tag: c.Tag}
		target := imageref.Ref{Repository: c.Target, Tag: c.Tag}
		if c.Digest != "" {
			source = source.WithTag("").WithDigest(c.Digest)
		}
		isTagTaken := i > 0 && copies[i-1].Target == c.Target && copies[i-1].Tag == c.Tag
		if c.Digest != "" && (c.Tag == "" || isTagTaken) {
			target = target.WithTag("").WithDigest(c.Digest)
		}
		pairs[i] = report.Pair{Source: source.String(), Target: target.String(), LacksTag: c.Tag+c.Digest == ""}
	}
	slices.SortFunc(pairs, func(a, b report.Pair) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Target, b.Target))
	})
	return slices.Compact(pairs)
}
