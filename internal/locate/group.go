package locate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/review"
)

const sha256Prefix = "sha256:"

// group is a reference that is split over fields or variables. A part that the
// location does not name has no slot.
type group struct {
	slots    policy.Parts[*Slot]
	location *policy.Location
}

func (f *finder) addGroup(site Site, slots policy.Parts[*Slot], l *policy.Location) {
	g := &group{slots, l}
	var present []*Slot
	for part, slot := range slots {
		if slot == nil {
			continue
		}
		if slot.fallback = l.Defaults[part]; slot.IsPresent() && part != int(policy.PullPolicyPart) {
			present = append(present, slot)
		} else if len(present) > 0 && !slot.IsPresent() {
			slot.after = present[len(present)-1].Node.Key()
		}
	}
	hasName := g.value(policy.RepositoryPart)+g.value(policy.ImagePart) != ""
	// Without its last piece a name is only a prefix.
	if g.slots[policy.ImagePart] != nil && g.value(policy.ImagePart) == "" {
		hasName = false
	}
	if l.Optional && !hasName || slices.ContainsFunc(present, func(slot *Slot) bool { return f.isClaimed(slot.Node) }) {
		return
	}
	site.PullPolicy, site.NeedsVersion, site.group = slots[policy.PullPolicyPart], l.NeedsVersion, g
	if len(present) == 0 {
		if present = []*Slot{site.PullPolicy}; f.isClaimed(site.PullPolicy.Node) {
			return
		}
	}
	for _, slot := range present {
		f.claim(slot.Node, 0)
		// A tag that was read as a number still has its text, and a rule may replace it.
		if slot != slots[policy.TagPart] || !slot.Node.IsScalar() {
			site.Fault = cmp.Or(site.Fault, shapeFault(slot.Node))
		}
	}
	site.Node, site.Reference = present[0].Node, g.reference()
	if ref := imageref.Parse(site.Reference); l.Optional && slots[policy.TagPart] != nil {
		site.TagUnknown = ref.Tag == "" && ref.Digest == ""
	}
	if !hasName && site.Fault == "" {
		site.Fault = fmt.Sprintf("has no repository: the part is empty or missing, and the location at %s has no default for it", l.Origin)
		if l.Origin == (policy.Origin{}) {
			site.Fault = "has no repository; a chart value such as image.repository is probably unset"
		}
	}
	f.add(site)
}

// value is a part's text, or the location's default.
func (g *group) value(part policy.Part) string {
	slot := g.slots[part]
	switch {
	case slot == nil:
		return g.location.Defaults[part]
	case part == policy.DigestPart && slot.IsPresent():
		// An empty digest is how a floating image is written, so no default fills it.
		return slot.Written()
	}
	return slot.Value()
}

// nameParts lists the parts that make up the name, in order.
func (g *group) nameParts() []policy.Part {
	return slices.DeleteFunc([]policy.Part{policy.RegistryPart, policy.RepositoryPart, policy.ImagePart},
		func(part policy.Part) bool { return g.value(part) == "" })
}

func (g *group) join(parts []policy.Part) string {
	pieces := make([]string, len(parts))
	for i, part := range parts {
		pieces[i] = g.value(part)
	}
	return strings.Join(pieces, "/")
}

// reference joins the parts. Where the name carries a tag or digest of its own, that one counts.
func (g *group) reference() string {
	ref := imageref.Parse(g.join(g.nameParts()))
	tag, digest, _ := strings.Cut(g.value(policy.TagPart), "@")
	if strings.HasPrefix(tag, sha256Prefix) {
		tag, digest = "", tag
	}
	if own := g.value(policy.DigestPart); own != "" {
		if digest = own; g.location.BareDigest && !strings.Contains(own, ":") {
			digest = sha256Prefix + own
		}
	}
	if ref.Tag == "" && tag != "" {
		ref = ref.WithTag(tag)
	}
	if ref.Digest == "" && digest != "" {
		ref = ref.WithDigest(digest)
	}
	return ref.String()
}

func (g *group) write(r *review.Review, container string, ref imageref.Ref, causes []policy.Origin) error {
	wanted := g.split(ref)
	for part := range policy.PullPolicyPart {
		if wanted[part] != g.value(part) && g.slots[part] == nil {
			return fmt.Errorf("its location at %s names no %s part to write it to", g.location.Origin, part)
		}
	}
	for part := range policy.PullPolicyPart {
		if slot := g.slots[part]; wanted[part] != g.value(part) {
			slot.put(r, container, wanted[part], causes)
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
			if last == policy.RepositoryPart {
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
