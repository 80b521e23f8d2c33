package locate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/review"
)

func (g *group) write(r *review.Review, site *Site, ref imageref.Ref, causes []policy.Origin) error {
	var wanted policy.Parts[string]
	differs := ref.String() != site.Reference
	if differs {
		wanted = g.split(ref)
	}
	for part := range policy.PullPolicyPart {
		slot, changes := g.slots[part], differs && wanted[part] != g.value(part)
		if slot == nil {
			if changes {
				return fmt.Errorf("its location at %s names no %s part to write it to", g.location.Origin, part)
			}
			continue
		}
		// An absent part that stays absent leaves each group its own default.
		need := slot.Written()
		if changes {
			need = wanted[part]
		}
		id := slot.ID()
		earlier, isShared := g.settled[id]
		if isShared && earlier != need {
			return fmt.Errorf("it shares its %s part with an image that needs another value there; give them the same rule and mirror", part)
		}
		g.settled[id] = need
		if changes && !isShared {
			slot.put(r, site.Container, need, causes)
		}
	}
	return nil
}

// split gives each part its share of ref, keeping to the way the manifest divides it.
func (g *group) split(ref imageref.Ref) policy.Parts[string] {
	parts := g.nameParts()
	last := parts[len(parts)-1]
	inline := imageref.Parse(g.value(last))
	wanted := g.splitName(ref.Repository, parts, inline.Repository)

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
	return wanted
}

// splitName divides a repository over the name's parts. lastName is the last one's share now.
func (g *group) splitName(repository string, parts []policy.Part, lastName string) (wanted policy.Parts[string]) {
	for len(parts) > 1 {
		last := parts[len(parts)-1]
		prefix, stays := strings.CutSuffix(repository, "/"+lastName)
		if !stays {
			full := repository
			if !imageref.HasHost(full) {
				full = imageref.Normalize(full)
			}
			cut := strings.LastIndexByte(full, '/')
			if last == policy.RepositoryPart && strings.Contains(lastName, "/") {
				cut = strings.IndexByte(full, '/')
			}
			prefix, lastName = full[:cut], full[cut+1:]
		}
		wanted[last], repository, parts = lastName, prefix, parts[:len(parts)-1]
		lastName = g.value(parts[len(parts)-1])
	}
	wanted[parts[0]] = repository
	return wanted
}
