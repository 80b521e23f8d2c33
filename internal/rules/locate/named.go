package locate

import (
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// addNamed adds an image that the names of some values give away. Its pieces may each be a value of their own.
func (f *finder) addNamed(s scope, values []value, image guess.Image) {
	found := s.block.Found(image)
	head := values[image.Head]
	if found.Form == guess.Whole {
		f.addFound(s, head, found)
		return
	}
	rest := head
	if image.Rest != guess.None {
		rest = values[image.Rest]
	}
	if !f.canTake(s, head, rest, found) {
		return
	}
	parts, hasFields := partsOf(s, values, image)
	hasVersion := s.block.Text(image.Tag)+s.block.Text(image.Digest) != ""
	var entry Entry
	if hasFields && (hasVersion || found.IsPossible) {
		entry = f.partsEntry(s, parts)
	}
	if s.isMap && hasFields && hasVersion && guess.IsImageName(s.block.Parent) && !found.IsPossible {
		f.addImageMap(s, parts, entry)
		return
	}
	field := f.takeHead(s.field, head, rest, found)
	if hasVersion {
		field.Parts = entry
	}
	field.Suspicion = f.suspicion(s, head, found, policy.Repositories, entry)
	f.add(field)
}

// canTake reports whether the start and the rest of a name are both free.
func (f *finder) canTake(s scope, head, rest value, found guess.Found) bool {
	if !head.node.IsString() || !f.isFree(head.node, found.Range) {
		return false
	}
	if found.Rest.End == 0 {
		return true
	}
	// Without repositories, the other values of discover read a name with a tag as a whole reference.
	text := rest.node.Text()[found.Rest.Start:found.Rest.End]
	isLeftWhole := imageref.Parse(text).Repository != text && s.kind != policy.InCustomResources &&
		!f.Policy.Discovers(policy.Repositories)
	return rest.node.IsString() && f.isFree(rest.node, found.Rest) && !isLeftWhole
}

// partsOf returns the values that a location would name. ok is false unless each piece is a value of its own.
func partsOf(s scope, values []value, image guess.Image) (parts policy.Parts[*value], ok bool) {
	settings := policy.Parts[int]{guess.None, image.Head, guess.None, image.Tag, image.Digest, image.PullPolicy}
	if image.Rest != guess.None {
		settings[policy.RegistryPart] = image.Head
		settings[policy.RepositoryPart] = image.Rest
	}
	for part, setting := range settings {
		if setting != guess.None {
			parts[part] = &values[setting]
		}
	}
	digest := s.block.Text(image.Digest)
	isSpeltPlainly := values[image.Head].text() == s.block.Text(image.Head) &&
		(digest == "" || imageref.IsDigest(digest))
	return parts, image.Form == guess.Repository && isSpeltPlainly && s.kind != policy.InArgs
}

// addImageMap adds a map such as image: {repository, tag}, which every rule can be applied to.
func (f *finder) addImageMap(s scope, parts policy.Parts[*value], entry Entry) {
	var slots policy.Parts[*Slot]
	for part, v := range parts {
		if v != nil {
			slots[part] = &Slot{Node: v.node}
		}
	}
	field := s.field
	field.Suspicion = &Suspicion{Discovery: policy.InCustomResources, Location: entry, block: s.block}
	f.addGroup(field, slots, &policy.Location{Optional: true})
}

// takeHead returns an image field that holds only the start of a name, for a mirror to replace.
func (f *finder) takeHead(field ImageField, head, rest value, found guess.Found) ImageField {
	field.Form = found.Form
	field.Node = head.node
	field.whole = Slot{Node: head.node, start: found.Start, end: found.End}
	f.takeRange(head.node, found.Range)
	if found.Rest.End > 0 {
		f.takeRange(rest.node, found.Rest)
		field.rest = "/" + rest.node.Text()[found.Rest.Start:found.Rest.End]
	}
	field.Reference = field.whole.Written() + field.rest
	field.Tag, field.Digest = found.Tag, found.Digest
	return field
}
