package yamledit

import yaml "go.yaml.in/yaml/v3"

// entry is a key of a mapping and the value that counts for it.
type entry struct{ key, value *yaml.Node }

func resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

const (
	mergeKey = "<<"
	mergeTag = "!!merge"
)

func isMerge(key *yaml.Node) bool { return key.Tag == mergeTag && key.Value == mergeKey }

// mergeSources lists the mappings behind a merge key, strongest first.
func mergeSources(value *yaml.Node) []*yaml.Node {
	if value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*yaml.Node{value}
}

// lookup reads backwards: for Kubernetes the last of two keys counts, and a
// merge key overrides the keys before it.
func lookup(mapping *yaml.Node, name string) entry {
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if !isMerge(key) {
			if resolve(key).Value == name {
				return entry{key, value}
			}
			continue
		}
		for _, merged := range mergeSources(value) {
			if found := lookup(resolve(merged), name); found.key != nil {
				return found
			}
		}
	}
	return entry{}
}

// entries lists each key of a mapping once, with the value that lookup gives.
func entries(mapping *yaml.Node) []entry {
	return entriesIn(make([]entry, 0, len(mapping.Content)/2), mapping)
}

// entriesIn is entries, in the room of an empty slice.
func entriesIn(room []entry, mapping *yaml.Node) []entry {
	all := appendEntries(room, mapping)
	var seen nameIndex
	unique := all[:0]
	for _, e := range all {
		if at, repeated := seen.add(resolve(e.key).Value); repeated {
			unique[at] = e
		} else {
			unique = append(unique, e)
		}
	}
	return unique
}

// appendEntries appends the entries of a mapping, weakest first.
func appendEntries(all []entry, mapping *yaml.Node) []entry {
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if !isMerge(key) {
			all = append(all, entry{key, value})
			continue
		}
		sources := mergeSources(value)
		for j := len(sources) - 1; j >= 0; j-- {
			all = appendEntries(all, resolve(sources[j]))
		}
	}
	return all
}

// repeatedKeys returns the second and later uses of each key written in a mapping.
func repeatedKeys(mapping *yaml.Node) []*yaml.Node {
	var seen nameIndex
	var repeats []*yaml.Node
	for i := 0; i < len(mapping.Content); i += 2 {
		if key := mapping.Content[i]; !isMerge(key) {
			if _, repeated := seen.add(resolve(key).Value); repeated {
				repeats = append(repeats, key)
			}
		}
	}
	return repeats
}

// nameIndex numbers names in the order they come. Most mappings are small, so
// it allocates a map only for those that are not.
type nameIndex struct {
	few   [12]string
	many  map[string]int
	count int
}

func (x *nameIndex) add(name string) (position int, repeated bool) {
	for i, known := range x.few[:min(x.count, len(x.few))] {
		if known == name {
			return i, true
		}
	}
	if at, ok := x.many[name]; ok {
		return at, true
	}
	switch {
	case x.count < len(x.few):
		x.few[x.count] = name
	case x.many == nil:
		x.many = map[string]int{name: x.count}
	default:
		x.many[name] = x.count
	}
	x.count++
	return x.count - 1, false
}
