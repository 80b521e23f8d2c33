package locate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

const sha256Prefix = "sha256:"

// group is a reference that is split over fields or variables. A part that the
// location does not name has no slot.
type group struct {
	slots    policy.Parts[*Slot]
	location *policy.Location
	// settled holds, by slot, the values that the object's groups have needed so far.
	settled map[string]string
}

func (f *finder) addGroup(field ImageField, slots policy.Parts[*Slot], l *policy.Location) {
	if f.partValues == nil {
		f.partValues = map[string]string{}
	}
	g := &group{slots, l, f.partValues}
	present := g.prepareSlots()
	if l.Optional && !g.hasName() || !f.takeGroup(present, l) {
		return
	}
	field.Node, field.Reference, field.Fault = present[0].Node, g.reference(g.values()), g.fault(present)
	field.PullPolicy, field.NeedsVersion, field.group = slots[policy.PullPolicyPart], l.NeedsVersion, g
	field.ChangesTag = l.ChangesTag
	field.isOfPolicy = slices.Contains(f.own, l)
	ref := imageref.Parse(field.Reference)
	if l.Optional && slots[policy.TagPart] != nil {
		field.TagUnknown = ref.Tag == "" && ref.Digest == ""
	}
	switch {
	case l.EnabledBy != "" && isTurnedOff(field.Node, l.EnabledBy):
		field.ManagedBy = ManagedByNobody
	case l.NeedsHost && !imageref.HasHost(ref.Repository) && imageref.IsValid(field.Reference):
		field.ManagedBy = ManagedByRegistry
	}
	f.add(field)
}

// isTurnedOff reports whether key is false in a map around n.
func isTurnedOff(n *yamledit.Node, key string) bool {
	for outer := n.Parent(); outer != nil; outer = outer.Parent() {
		if outer.TextOf(key) != "" && outer.Get(key).Data() == false {
			return true
		}
	}
	return false
}

// takeGroup lets a policy's groups share a part, such as one registry for
// several repositories. Any other group gives way to what was found before it.
func (f *finder) takeGroup(present []*Slot, l *policy.Location) bool {
	free := slices.DeleteFunc(slices.Clone(present), f.isSlotTaken)
	if len(free) == 0 || len(free) < len(present) && !slices.Contains(f.own, l) {
		return false
	}
	for _, slot := range free {
		f.takeSlot(slot)
	}
	return true
}

// prepareSlots gives each slot its default and its place if added. It returns the
// reference's parts that are present, or else the pull policy.
func (g *group) prepareSlots() (present []*Slot) {
	for part, slot := range g.slots {
		if slot == nil {
			continue
		}
		slot.fallback = g.location.Defaults[part]
		if slot.IsPresent() && (part != int(policy.PullPolicyPart) || present == nil) {
			present = append(present, slot)
		} else if present != nil && !slot.IsPresent() {
			slot.after = present[len(present)-1].Node.Key()
		}
	}
	return present
}

// hasName is false without the name's last piece: the others are only a prefix.
func (g *group) hasName() bool {
	return g.value(policy.ImagePart) != "" || g.slots[policy.ImagePart] == nil && g.value(policy.RepositoryPart) != ""
}

func (g *group) fault(present []*Slot) string {
	for _, slot := range present {
		// A tag that was read as a number still has its text, and a rule may replace it.
		if fault := shapeFault(slot.Node); fault != "" && (slot != g.slots[policy.TagPart] || !slot.Node.IsScalar()) {
			return fault
		}
	}
	switch {
	case g.hasName():
		return ""
	case g.location.Origin == policy.Origin{}:
		return "has no repository; a chart value such as image.repository is probably unset"
	}
	return fmt.Sprintf("has no repository: the part is empty or missing, and the location at %s has no default for it",
		g.location.Origin)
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

func joinName(values policy.Parts[string]) string {
	return strings.Join(slices.DeleteFunc(values[:policy.TagPart], func(piece string) bool { return piece == "" }), "/")
}

// values returns that of each part.
func (g *group) values() (values policy.Parts[string]) {
	for part := range policy.PullPolicyPart {
		values[part] = g.value(part)
	}
	return values
}

// reference joins some values of the parts. Where the name carries a tag or digest of its own, that one counts.
func (g *group) reference(values policy.Parts[string]) string {
	tag, digest, _ := strings.Cut(values[policy.TagPart], "@")
	if strings.HasPrefix(tag, sha256Prefix) {
		tag, digest = "", tag
	}
	ref := imageref.Parse(joinName(values))
	if own := values[policy.DigestPart]; own != "" {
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
