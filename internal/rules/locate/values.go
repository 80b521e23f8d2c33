package locate

import (
	"cmp"
	"fmt"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// value is a string that may hold images, with what it is called. Its text starts at start.
type value struct {
	node  *yamledit.Node
	name  string
	start int
}

func (v value) text() string { return v.node.Text()[v.start:] }

// holder is the string that holds every setting of a block inside v.
func (v value) holder(int) *yamledit.Node { return v.node }

func (v value) isFilledBy(found guess.Found) bool {
	return found.Start == v.start && found.End == len(v.node.Text())
}

// scope is where some values stand together.
type scope struct {
	// field has the container around them, if any.
	field ImageField
	// kind is the value of discover that covers a whole reference here.
	kind policy.Discovery
	// block holds the values, once searchValues has them. Until then it is the block around them.
	block *guess.Block
	// isMap is set for the fields of a map in a custom resource.
	isMap bool
}

// fieldValues includes maps and lists, whose keys may say something of the values beside them.
func fieldValues(children []*yamledit.Node) []value {
	values := make([]value, len(children))
	for i, child := range children {
		values[i] = value{node: child, name: child.Key()}
	}
	return values
}

func variableValues(variables []*yamledit.Node) []value {
	values := make([]value, len(variables))
	for i, variable := range variables {
		values[i] = value{node: variable.Get("value"), name: variable.TextOf(variableNameKey)}
	}
	return values
}

func argumentValues(arguments []argument) []value {
	values := make([]value, len(arguments))
	for i, arg := range arguments {
		values[i] = value{arg.node, arg.flag, arg.valueStart}
	}
	return values
}

func blockOf(parent string, outer *guess.Block, values []value) *guess.Block {
	block := &guess.Block{Parent: parent, Outer: outer, Settings: make([]guess.Setting, len(values))}
	for i, v := range values {
		block.Settings[i] = guess.Setting{Name: v.name, Value: v.text(), Start: v.start}
		block.HoldsVariables = block.HoldsVariables || v.name != v.node.Key()
	}
	return block
}

// searchValues finds the images in some values that stand together under the name parent, and returns their block.
// The guesses that say most about an image go first, since each field is taken only once.
func (f *finder) searchValues(s scope, parent string, values []value) *guess.Block {
	if len(values) == 0 {
		return cmp.Or(s.block, &f.root)
	}
	s.block = blockOf(parent, cmp.Or(s.block, &f.root), values)
	images := s.block.Images()
	isWeak := func(image guess.Image) bool { return image.Form == guess.Whole || image.IsPossible }
	for _, image := range images {
		if !isWeak(image) {
			f.addNamed(s, values, image)
		}
	}
	var possible []func()
	for i, v := range values {
		for _, found := range s.block.InSetting(i) {
			if found.IsPossible {
				possible = append(possible, func() { f.addFound(s, v, found) })
			} else {
				f.addFound(s, v, found)
			}
		}
	}
	for _, image := range images {
		if isWeak(image) {
			f.addNamed(s, values, image)
		}
	}
	for _, add := range possible {
		add()
	}
	if s.kind == policy.InEnv {
		f.searchDigests(s, values)
	}
	return s.block
}

// addFound adds an image that lies inside one value.
func (f *finder) addFound(s scope, v value, found guess.Found) {
	if !f.canTake(s, v, v, found) {
		return
	}
	if found.Pieces != nil && found.Pieces.HasOwnVersion {
		field := s.field
		field.Suspicion = f.suspicion(s, v, found, policy.Repositories, f.textEntry(s, v))
		if f.addInPieces(field, found, v.holder) {
			return
		}
	}
	field := f.takeHead(s.field, v, v, found)
	isAllOfValue := v.isFilledBy(found)
	discovery := s.kind
	var entry Entry
	switch {
	case found.Form != guess.Whole && !found.IsJoined:
		discovery = policy.Repositories
	case found.IsLoose && s.kind != policy.InCustomResources:
		discovery = policy.Everywhere
	}
	if found.Form == guess.Whole || found.IsJoined {
		entry = f.valueEntry(s, v, isAllOfValue, found.IsLoose || found.IsPossible)
	}
	field.Suspicion = f.suspicion(s, v, found, discovery, entry)
	if s.isMap && isAllOfValue && found.Form == guess.Whole {
		field.PullPolicy = pullPolicyBeside(v.node)
	}
	if found.Unescaped != "" {
		field.Reference = found.Unescaped
		field.Suspicion.ifPossible = nil
	}
	f.add(field)
}

// pullPolicyBeside is only ever one that the manifest has: the kind's schema may refuse a new key.
func pullPolicyBeside(image *yamledit.Node) *Slot {
	if image.Key() != "image" && image.Parent().Key() != "image" {
		return nil
	}
	for _, key := range []string{"imagePullPolicy", "pullPolicy"} {
		if child := image.Parent().Get(key); child.IsString() {
			return &Slot{Node: child}
		}
	}
	return nil
}

// searchDigests lists each variable that holds a digest and belongs to no image field.
// No value of discover can reach it.
func (f *finder) searchDigests(s scope, values []value) {
	for _, digest := range s.block.Digests() {
		v := values[digest.Digest]
		if !f.take(v.node) {
			continue
		}
		field := s.field
		field.Node, field.Form, field.Reference = v.node, guess.Digest, v.text()
		field.Digest = v.text()
		names := policy.Parts[string]{policy.DigestPart: v.name}
		if digest.Head == guess.None {
			// A later version of the chart may add these, and the entry's defaults must then give way to them.
			names[policy.RepositoryPart] = guess.NameBeside(v.name, "repository")
			names[policy.TagPart] = guess.NameBeside(v.name, "tag")
			if digest.Tag != guess.None {
				names[policy.TagPart] = values[digest.Tag].name
			}
		} else {
			image := values[digest.Head]
			names[policy.ImagePart] = image.name
			field.Reference = imageref.Parse(image.text()).WithDigest(field.Digest).String()
		}
		entry := f.variablesEntry(field, names)
		if entry != nil && digest.Head == guess.None {
			entry = append(entry, fmt.Sprintf("defaults: {repository: %s, tag: %s}", policy.UnknownRepository,
				policy.UnknownTag))
		}
		field.Suspicion = &Suspicion{Location: entry}
		f.add(field)
	}
}
