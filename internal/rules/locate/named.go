package locate

import (
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// namedImages is the images that the names in one block give away.
type namedImages struct {
	*finder
	scope
	block guess.Block
	// holder returns the value that a setting is, or lies in.
	holder func(setting int) value
	images []guess.Image
}

func (f *finder) readBlock(s scope, block guess.Block, holder func(int) value) namedImages {
	images, hasGeneralRegistry := block.Images()
	f.hasGeneralRegistry = f.hasGeneralRegistry || hasGeneralRegistry
	return namedImages{f, s, block, holder, images}
}

func (n namedImages) text(setting int) string { return n.block.Text(setting) }

func (n namedImages) rangeOf(setting int) guess.Range {
	start := n.block.Settings[setting].Start
	return guess.Range{Start: start, End: start + len(n.text(setting))}
}

// isOwnValue reports a setting that is all of a field or a variable.
func (n namedImages) isOwnValue(setting int) bool {
	return n.block.Settings[setting].Value == n.holder(setting).node.Text()
}

// addWhole adds the whole references that the search of the text has left.
func (n namedImages) addWhole() {
	for _, image := range n.images {
		if holder := n.holder(image.Head); image.Form == guess.Whole && holder.node.IsString() {
			found := n.rangeOf(image.Head)
			found.IsLoose = true
			n.addRange(n.scope, holder, found)
		}
	}
}

// addPartial adds the images whose tag, or more, stands apart.
func (n namedImages) addPartial() {
	for _, image := range n.images {
		if image.Form == guess.Whole || !n.canTake(image) {
			continue
		}
		parts, hasFields := n.parts(image)
		hasVersion := n.text(image.Tag)+n.text(image.Digest) != ""
		if n.isMap && hasFields && hasVersion && guess.IsImageName(n.parent) {
			n.addImageMap(parts)
		} else {
			n.addHead(image, parts, hasFields && hasVersion)
		}
	}
}

func (n namedImages) canTake(image guess.Image) bool {
	for _, setting := range []int{image.Head, image.Rest} {
		if setting == guess.None {
			continue
		}
		node := n.holder(setting).node
		if !node.IsString() || !n.isFree(node, n.rangeOf(setting)) {
			return false
		}
	}
	// Without repositories, the other values of discover read a name with a tag as a whole reference.
	restIsWhole := imageref.Parse(n.text(image.Rest)).Repository != n.text(image.Rest)
	return !restIsWhole || n.kind == policy.InCustomResources || n.Policy.Discovers(policy.Repositories)
}

// parts returns the values that a location would name. ok is false unless each piece is a value of its own.
func (n namedImages) parts(image guess.Image) (parts policy.Parts[*value], ok bool) {
	settings := policy.Parts[int]{guess.None, image.Head, guess.None, image.Tag, image.Digest, image.PullPolicy}
	if image.Rest != guess.None {
		settings[policy.RegistryPart] = image.Head
		settings[policy.RepositoryPart] = image.Rest
	}
	for part, setting := range settings {
		if setting == guess.None {
			continue
		}
		if !n.isOwnValue(setting) {
			return parts, false
		}
		parts[part] = new(n.holder(setting))
	}
	isSpeltPlainly := n.block.Settings[image.Head].Value == n.text(image.Head) && (n.text(image.Digest) == "" || imageref.IsDigest(n.text(image.Digest)))
	return parts, image.Form == guess.Repository && isSpeltPlainly && n.kind != policy.InArgs
}

// addImageMap adds a map such as image: {repository, tag}, which every rule can be applied to.
func (n namedImages) addImageMap(parts policy.Parts[*value]) {
	var slots policy.Parts[*Slot]
	for part, v := range parts {
		if v != nil {
			slots[part] = &Slot{Node: v.node}
		}
	}
	site := n.site
	site.Suspicion = &Suspicion{Discovery: policy.InCustomResources, Location: n.partsEntry(n.scope, parts)}
	n.addGroup(site, slots, &policy.Location{Optional: true})
}

// addHead adds a site that holds only the start of a name, for a mirror to replace.
func (n namedImages) addHead(image guess.Image, parts policy.Parts[*value], canBeLocated bool) {
	head := n.rangeOf(image.Head)
	site := n.site
	site.Form = image.Form
	site.Node = n.holder(image.Head).node
	site.whole = Slot{Node: site.Node, start: head.Start, end: head.End}
	n.claimRange(site.Node, head)
	if image.Rest != guess.None {
		n.claimRange(n.holder(image.Rest).node, n.rangeOf(image.Rest))
		site.rest = "/" + n.text(image.Rest)
	}
	site.Reference = n.text(image.Head) + site.rest
	site.Tag, site.Digest = n.block.Version(image)
	if canBeLocated {
		site.Parts = n.partsEntry(n.scope, parts)
	}
	site.Suspicion = &Suspicion{Discovery: policy.Repositories, Location: site.Parts}
	n.add(site)
}
