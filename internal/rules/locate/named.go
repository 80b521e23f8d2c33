package locate

import (
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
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
	version := s.block.Text(image.Tag) + s.block.Text(image.Digest)
	hasVersion := version != "" && !guess.HasPlaceholder(version)
	var entry Entry
	if hasFields && (hasVersion || found.IsPossible) {
		entry = f.partsEntry(s, parts)
	}
	field := s.field
	field.Suspicion = f.suspicion(s, head, found, policy.Repositories, entry)
	if image.HasOwnVersion && s.isMap && guess.IsImageName(s.block.Parent) {
		field.Suspicion.Discovery = policy.InCustomResources
	}
	if f.addInPieces(field, found, func(setting int) *yamledit.Node { return values[setting].node }) {
		return
	}
	field = f.takeHead(field, head, rest, found)
	if hasVersion {
		field.Parts = entry
	}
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

// settingsOf returns the index of the setting that holds each part of an image.
func settingsOf(image guess.Image) policy.Parts[int] {
	settings := policy.Parts[int]{guess.None, image.Head, guess.None, image.Tag, image.Digest, image.PullPolicy}
	if image.Rest != guess.None {
		settings[policy.RegistryPart] = image.Head
		settings[policy.RepositoryPart] = image.Rest
	}
	return settings
}

// partsOf returns the values that a location would name. ok is false unless each piece is a value of its own.
func partsOf(s scope, values []value, image guess.Image) (parts policy.Parts[*value], ok bool) {
	for part, setting := range settingsOf(image) {
		if setting != guess.None {
			parts[part] = &values[setting]
		}
	}
	digest := s.block.Text(image.Digest)
	isSpeltPlainly := values[image.Head].text() == s.block.Text(image.Head) &&
		(digest == "" || imageref.IsDigest(digest))
	return parts, image.Form == guess.Repository && isSpeltPlainly && s.kind != policy.InArgs
}

// addInPieces adds an image whose name and version stand side by side, so that every rule applies to it.
// nodeOf gives the string that holds one of the settings. It reports whether the image is such a one.
func (f *finder) addInPieces(field ImageField, found guess.Found, nodeOf func(setting int) *yamledit.Node) bool {
	image, block := found.Pieces, found.Block
	if image == nil || !image.HasOwnVersion {
		return false
	}
	var slots policy.Parts[*Slot]
	for part, setting := range settingsOf(*image) {
		if setting != guess.None {
			slots[part] = slotOf(nodeOf(setting), block, setting)
		}
	}
	if image.Tag != guess.None && slots[policy.TagPart] == nil {
		return false
	}
	before := len(f.fields)
	f.addGroup(field, slots, &policy.Location{Optional: true, BareDigest: block.HasBareDigest(*image)})
	return len(f.fields) > before
}

// slotOf is nil for an empty value inside a text, which has no bytes to replace.
func slotOf(n *yamledit.Node, block *guess.Block, index int) *Slot {
	setting, text := block.Settings[index], block.Text(index)
	switch {
	case setting.Start == 0 && text == n.Text():
		return &Slot{Node: n}
	case text == "":
		return nil
	}
	return &Slot{Node: n, start: setting.Start, end: setting.Start + len(text), isUnquoted: setting.IsUnquoted}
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
