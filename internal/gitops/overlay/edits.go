package overlay

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// findEdits gives each object that patches can reach the filter's edits, and reports an edit of any other.
func (p *part) findEdits() {
	for _, one := range p.load() {
		if one.before == nil {
			continue
		}
		one.diff(field{one.Node, one.built.Node, one.before.Node, one.after.Node})
		switch {
		case one.edits == nil:
		case !one.isOutOfReach:
			one.testSpreadImages()
		case p.chart != nil && p.isReached():
			p.report(report.UnsafeEdit, one.before, "is in the chart's crds folder, which Flux never patches; "+
				"set what the policy asks for in the chart, or exempt this object")
		default:
			p.report(report.UnsafeEdit, one.before, "is in a place that no patch of this overlay reaches; "+
				"write what the policy asks for into it, or exempt this object")
		}
	}
}

// testSpreadImages tests all fields of an image if it edits one, since a digest must not cover a new tag beside it.
func (p *patched) testSpreadImages() {
	for _, nodes := range locate.OutlineOf(p.before, p.part.run.Policy).Spread {
		for i := range nodes {
			nodes[i] = p.metAt(nodes[i])
		}
		isEdited := func(n *yamledit.Node) bool {
			return slices.ContainsFunc(p.edits, func(edit operation) bool { return edit.path == p.pointer(n) })
		}
		for i := 0; i < len(nodes) && slices.ContainsFunc(nodes, isEdited); i++ {
			if !nodes[i].IsMap() && !nodes[i].IsList() {
				p.test(nodes[i])
				p.testVariablesIn(nodes[i].Text())
			}
		}
	}
}

// metAt returns the place that a node of before has in the object that the patch meets.
func (p *patched) metAt(n *yamledit.Node) *yamledit.Node {
	switch {
	case n == p.before.Node:
		return p.Node
	case n.Index() >= 0:
		return p.metAt(n.Parent()).Item(n.Index())
	}
	return p.metAt(n.Parent()).Get(n.Key())
}

// field is one place in an object, in each of the states that patched has.
type field struct{ met, built, before, after *yamledit.Node }

// diff adds the edits that do to the object what the filter did. The filter removes nothing.
func (p *patched) diff(f field) {
	for _, after := range f.after.Fields() {
		key := after.Key()
		p.diff(field{f.met.Get(key), f.built.Get(key), f.before.Get(key), after})
	}
	for i, after := range f.after.Items() {
		if f.before.Item(i).Exists() {
			p.diff(field{f.met.Item(i), f.built.Item(i), f.before.Item(i), after})
		} else {
			p.append(f.met, after.Data())
		}
	}
	if !f.after.IsScalar() || f.after.Data() == f.before.Data() {
		return
	}
	switch {
	case p.part.parent != nil && p.part.build != nil && f.met.Key() == "image" && p.addImageEntry(f):
	case p.part.build == nil || !f.met.IsString() || !f.after.IsString():
		p.set(f.met, f.after.Data())
	default:
		text := p.withVariables(f.built.Text(), f.before.Text(), f.after.Text())
		// kustomize puts a name's prefix back.
		if prefix, hasPrefix := strings.CutSuffix(f.built.Text(), f.met.Text()); hasPrefix {
			text = strings.TrimPrefix(text, prefix)
		}
		p.set(f.met, text)
	}
}

// imageEntry is the text of one in a Kustomization's images.
func imageEntry(image types.Image) string {
	return fieldsText("name", image.Name, "newName", image.NewName, "newTag", image.NewTag, "digest", image.Digest)
}

// matchesImage is kustomize's rule, for which a name is a regular expression.
func matchesImage(name, image string) bool {
	matches, _ := regexp.MatchString("^"+name+`(:[\w.{}-]*)?(@sha256:[\w.{}-]*)?$`, image)
	return matches
}

// addImageEntry is for an image that an entry of images changes after all patches, and reports whether this is one.
// A later entry then makes the edit. That one names the whole image, so it never covers another.
func (p *patched) addImageEntry(f field) bool {
	met, built := f.met.Text(), f.built.Text()
	matches := func(image types.Image) bool { return matchesImage(image.Name, met) }
	if !slices.ContainsFunc(p.part.build.images, matches) {
		return false
	}
	p.test(f.met)
	if built != f.before.Text() {
		p.testVariablesIn(built)
	}
	if carrier := p.part.carrier(); carrier != nil {
		for _, own := range carrier.Node.Get("spec", "images").Items() {
			if matchesImage(own.TextOf("name"), met) {
				carrier.test(own)
			}
		}
	}
	old, wanted := imageref.Parse(built), imageref.Parse(f.after.Text())
	// A dot matches itself too, and an image without a tag would match those with one.
	name := strings.ReplaceAll(pattern(built), `\.`, ".")
	if old.Tag == "" && old.Digest == "" {
		name += `\z`
	}
	entry := imageEntry(types.Image{Name: name, NewName: wanted.Repository, NewTag: wanted.Tag, Digest: wanted.Digest})
	if !slices.Contains(p.part.images, entry) {
		p.part.images = append(p.part.images, entry)
	}
	return true
}
