package locate

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// findVersionFields gives each image field the field that states its version to an operator, if the object has one.
func (f *finder) findVersionFields(l *policy.Location) {
	if l.Version == nil || !f.Selects(&l.Scope, "") {
		return
	}
	versions := slices.DeleteFunc(l.Version.Path.Find(f.Node), func(n *yamledit.Node) bool { return n.Text() == "" })
	if len(versions) == 0 {
		return
	}
	described := map[string]bool{}
	for _, path := range l.Version.Of {
		for _, image := range path.Find(f.Node) {
			described[image.PathFrom(nil)] = true
		}
	}
	for i := range f.fields {
		if field := &f.fields[i]; described[field.Node.PathFrom(nil)] {
			field.Version = versions[0]
		}
	}
}

// UnnamedPart is a part of an image that stands beside its location's fields, and that the location leaves out.
type UnnamedPart struct {
	Part policy.Part
	// Name is the variable or the path, as a location would give it.
	Name string
	// Value is empty for a variable that uses valueFrom.
	Value string
}

// neighbours is the variables of a container, or the fields of a map.
type neighbours struct {
	values []value
	pieces guess.Pieces
}

// findUnnamedParts looks beside an image field of the policy's own locations.
// A chart may have gained a part since the entry was written.
func (f *finder) findUnnamedParts(field *ImageField, known map[string]neighbours) {
	isVariable := field.Node.Key() == "value" && field.Node.Parent().Parent().Key() == "env"
	if field.group == nil && (!isVariable || field.IsInText()) {
		return
	}
	holder, name := field.Node.Parent(), field.Node.Key()
	if isVariable {
		holder, name = holder.Parent(), nameOf(field.Node)
	}
	around, isKnown := known[holder.PathFrom(nil)]
	if !isKnown {
		around.values = append(fieldValues(holder.Fields()), variableValues(holder.Items())...)
		around.pieces = blockOf(holder.Key(), nil, around.values).Pieces()
		known[holder.PathFrom(nil)] = around
	}
	repository, tag, digest := around.pieces.Beside(name)
	beside := policy.Parts[int]{guess.None, repository, guess.None, tag, digest, guess.None}
	for part, index := range beside {
		if index == guess.None || !field.lacks(policy.Part(part)) {
			continue
		}
		v := around.values[index]
		isIndirect := isVariable && v.node.Parent().Get("valueFrom").Exists()
		isPart := v.text() != "" && (policy.Part(part) != policy.DigestPart || imageref.IsDigest(v.text()))
		if !isPart && !isIndirect || f.isTaken(v.node) {
			continue
		}
		if !isVariable {
			v.name = f.stablePath(v.node)
		}
		field.Unnamed = append(field.Unnamed, UnnamedPart{Part: policy.Part(part), Name: v.name, Value: v.text()})
	}
}

// lacks reports whether the image field takes a part from a default, or does without it.
func (s *ImageField) lacks(part policy.Part) bool {
	if s.group == nil {
		// A digest beside a whole reference is a suspect of its own.
		return part == policy.TagPart && imageref.Parse(s.Reference).Tag == ""
	}
	slots := s.group.slots
	switch part {
	case policy.RepositoryPart:
		return slots[policy.RepositoryPart] == nil && slots[policy.ImagePart] == nil
	case policy.TagPart:
		return slots[part] == nil && imageref.Parse(joinName(s.group.values())).Tag == ""
	}
	return slots[part] == nil
}
