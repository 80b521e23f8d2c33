package locate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/object"
)

func (g *group) write(r *object.Context, field *ImageField, ref imageref.Ref, causes []policy.Origin) error {
	var wanted policy.Parts[string]
	differs := ref.String() != field.Reference
	if differs {
		var err error
		wanted, err = g.split(ref)
		if err != nil {
			return err
		}
	}
	for part := range policy.PullPolicyPart {
		slot, changes := g.slots[part], differs && wanted[part] != g.value(part)
		if slot == nil {
			if changes {
				return g.lackOf(part)
			}
			continue
		}
		// An absent part that stays absent leaves each group its own default.
		need := slot.Written()
		if changes {
			need = wanted[part]
		}
		if changes && slot.isUnquoted && guess.ReadsAsNumber(need) {
			return fmt.Errorf("its %s stands in a text without quotes, where %s would be read as a number; "+
				"set it in the chart's values", part, need)
		}
		id := slot.ID()
		earlier, isShared := g.settled[id]
		if isShared && earlier != need {
			return fmt.Errorf("it shares its %s part with an image that needs another value there; "+
				"give them the same rule and mirror", part)
		}
		g.settled[id] = need
		if changes && !isShared {
			from := func() string { return shownPart(field, slot) }
			slot.put(r, object.Change{At: field.At, From: from, To: need, Causes: causes})
		}
	}
	return nil
}

func (g *group) lackOf(part policy.Part) error {
	if g.location.Origin == (policy.Origin{}) {
		return fmt.Errorf("it has no key for its %s; add a location that names each part", part)
	}
	return fmt.Errorf("its location at %s names no %s part to write it to", g.location.Origin, part)
}

// shownPart withholds a part unless it is a piece of a reference that can be shown.
func shownPart(field *ImageField, slot *Slot) string {
	part := slot.Written()
	isPiece := strings.Contains(field.Shown(), part)
	if tag, digest, ok := strings.Cut(part, "@"); ok && imageref.IsDigest(digest) {
		isPiece = strings.Contains(field.Shown(), tag)
	}
	if isPiece {
		return part
	}
	return object.Withheld
}

// split gives each part its share of ref, keeping to the way the manifest divides it.
func (g *group) split(ref imageref.Ref) (policy.Parts[string], error) {
	parts := g.nameParts()
	last := parts[len(parts)-1]
	inline := imageref.Parse(g.value(last))
	wanted, err := g.splitName(ref.Repository, parts, inline.Repository)
	if err != nil {
		return wanted, err
	}

	hasTagSlot, hasDigestSlot := g.slots[policy.TagPart] != nil, g.slots[policy.DigestPart] != nil
	tagIsInline := inline.Tag != "" || inline.Digest != "" && !hasTagSlot ||
		last == policy.ImagePart && !hasTagSlot && g.location.Defaults[policy.TagPart] == ""
	suffix := imageref.Ref{}
	wanted[policy.TagPart] = ref.Tag
	if tagIsInline {
		if suffix.Tag = ref.Tag; !hasTagSlot || g.slots[policy.TagPart].Written() == "" {
			wanted[policy.TagPart] = g.value(policy.TagPart)
		}
	}
	switch {
	case ref.Digest == "":
	case hasDigestSlot && inline.Digest == "" || !tagIsInline && !hasTagSlot:
		if wanted[policy.DigestPart] = ref.Digest; g.location.BareDigest {
			wanted[policy.DigestPart] = strings.TrimPrefix(ref.Digest, sha256Prefix)
		}
	case tagIsInline || inline.Digest != "":
		suffix.Digest = ref.Digest
	case ref.Tag == "" && strings.HasPrefix(g.value(policy.TagPart), sha256Prefix):
		wanted[policy.TagPart] = ref.Digest
	default:
		// Whoever joins repository:tag gets a valid pinned reference.
		wanted[policy.TagPart] = cmp.Or(ref.Tag, imageref.Latest) + "@" + ref.Digest
	}
	wanted[last] += suffix.String()
	return wanted, nil
}

// splitName divides a repository over the name's parts, each of which gets at
// least one segment. lastName is the last one's share now.
func (g *group) splitName(
	repository string, parts []policy.Part, lastName string,
) (wanted policy.Parts[string], err error) {
	segments := func(name string) int { return strings.Count(name, "/") + 1 }
	prefix, stays := strings.CutSuffix(repository, "/"+lastName)
	fitsAsWritten := len(parts) == 1 || stays && segments(prefix) >= len(parts)-1
	if !fitsAsWritten && (!imageref.HasHost(repository) || segments(repository) < len(parts)) {
		repository = imageref.Normalize(repository)
	}
	if segments(repository) < len(parts) {
		return wanted, fmt.Errorf("its name is written in %d parts, and %s has too few segments to fill them; "+
			"give the mirror or repository a longer path", len(parts), repository)
	}
	for len(parts) > 1 {
		last := parts[len(parts)-1]
		parts = parts[:len(parts)-1]
		prefix, stays := strings.CutSuffix(repository, "/"+lastName)
		if !stays || segments(prefix) < len(parts) {
			cut := strings.LastIndexByte(repository, '/')
			if last == policy.RepositoryPart && strings.Contains(lastName, "/") {
				cut = strings.IndexByte(repository, '/')
			}
			prefix, lastName = repository[:cut], repository[cut+1:]
		}
		wanted[last] = lastName
		repository = prefix
		lastName = g.value(parts[len(parts)-1])
	}
	wanted[parts[0]] = repository
	return wanted, nil
}
