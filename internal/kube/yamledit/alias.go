package yamledit

import (
	"slices"

	yaml "go.yaml.in/yaml/v3"
)

// expandAlias writes out the value that this use of an anchor should have.
func (w *writer) expandAlias(alias *yaml.Node, e *edit) {
	w.put(Span{w.start(alias), w.end(nil, alias)}, flowStyle{}.value(applied(alias, e)), e.allMarks())
}

// merge makes what the merge key at index brings into mapping read as e says.
// It returns the keys that must be added after it to that end.
func (w *writer) merge(mapping *yaml.Node, index int, e *edit) []addition {
	var overrides []addition
	sources := mergeSources(mapping.Content[index+1])
	for i, merged := range sources {
		// A key is hidden from this source if something stronger gives it, or will.
		stronger := &yaml.Node{
			Content: append([]*yaml.Node{mapping.Content[index], {Kind: yaml.SequenceNode, Content: sources[:i]}},
				mapping.Content[index+2:]...),
		}
		hidden := func(name string) bool {
			return lookup(stronger, name).key != nil || lookup(mapping, name).key == nil && e.find(keyStep(name)) != nil
		}
		wanted := editsWithin(resolve(merged), e, hidden)
		if merged.Kind != yaml.AliasNode {
			w.node(nil, merged, wanted)
		} else if keys, ok := w.overridesFor(mapping, merged.Alias, wanted, hidden); ok {
			overrides = append(overrides, keys...)
		} else {
			w.expandAlias(merged, wanted)
		}
	}
	return overrides
}

// editsWithin is the part of e that concerns the keys a merged mapping supplies.
func editsWithin(merged *yaml.Node, e *edit, hidden func(string) bool) *edit {
	var within *edit
	for _, child := range e.allChildren() {
		if lookup(merged, child.step.key).key != nil && !hidden(child.step.key) {
			if within == nil {
				within = &edit{}
			}
			within.add(child)
		}
	}
	return within
}

// overridesFor returns the keys that make mapping differ from anchor as wanted,
// so that the merge key can stay. It fails where a key would have to be taken
// away, or written twice.
func (w *writer) overridesFor(mapping, anchor *yaml.Node, wanted *edit, hidden func(string) bool) ([]addition, bool) {
	inherited := w.atAnchor[anchor]
	var overrides []addition
	var seen nameIndex
	for _, child := range slices.Concat(wanted.allChildren(), inherited.allChildren()) {
		name, want := child.step.key, wanted.find(child.step)
		if _, repeated := seen.add(name); repeated || hidden(name) || sameEdit(want, inherited.find(child.step)) {
			continue
		}
		original := lookup(anchor, name)
		if original.key == nil || indexOfKey(mapping, name) >= 0 {
			return nil, false
		}
		overrides = append(overrides, addition{key: name, value: applied(original.value, want), marks: want.allMarks()})
	}
	return overrides, true
}
