package yamledit

import (
	"reflect"
	"slices"

	yaml "go.yaml.in/yaml/v3"
)

// Readings is a document that Kubernetes and kustomize read differently. Kubernetes lets a merge key
// override the keys before it, and kustomize lets every explicit key win. Both trees are only for reading.
type Readings struct {
	Kubernetes, Kustomize *Tree
	// Line is that of the first key which the two resolve differently.
	Line int
}

// HasMergeKeys reports whether the document uses << anywhere.
func (t *Tree) HasMergeKeys() bool { return t.hasMerges }

// Readings parses the document again with the splices made. It returns nil if both parsers give the same value.
func (t *Tree) Readings(splices []Splice) (*Readings, error) {
	if !t.hasMerges && !t.hasDuplicates {
		return nil, nil
	}
	edited := t.doc
	edited.Text = Apply(edited.Text, RelativeTo(edited.Offset, splices))
	kubernetes, err := Parse(edited)
	if err != nil {
		return nil, err
	}
	kustomize, err := Parse(edited)
	if err != nil {
		return nil, err
	}
	var merger kustomizeMerger
	if !edited.isItem {
		merger.unwrapList(kustomize.root)
	}
	merger.resolveMerges(kustomize.root)
	if merger.firstDispute == nil {
		return nil, nil
	}
	return &Readings{Kubernetes: kubernetes, Kustomize: kustomize, Line: kustomize.lineOf(merger.firstDispute)}, nil
}

// kustomizeMerger resolves merge keys in place, in the order in which kyaml does.
type kustomizeMerger struct {
	firstDispute *yaml.Node
}

// unwrapList keeps only the first kind and items of a List, which kyaml takes before it looks at any other key.
func (m *kustomizeMerger) unwrapList(root *yaml.Node) {
	first := func(name string) []*yaml.Node {
		for pair := range slices.Chunk(root.Content, 2) {
			if root.Kind == yaml.MappingNode && pair[0].Kind == yaml.ScalarNode && pair[0].Value == name {
				return pair
			}
		}
		return nil
	}
	kind, items := first("kind"), first(itemsKey)
	if kind == nil || items == nil || kind[1].Value != "List" && kind[1].Value != "ResourceList" {
		return
	}
	if lookup(root, "kind").value != kind[1] || lookup(root, itemsKey).value != items[1] {
		root.Content = slices.Concat(kind, items)
		m.firstDispute = items[0]
	}
}

func (m *kustomizeMerger) resolveMerges(n *yaml.Node) {
	n = resolve(n)
	if n.Kind == yaml.MappingNode {
		m.resolveOwnMerge(n)
	}
	for _, child := range n.Content {
		m.resolveMerges(child)
	}
}

func (m *kustomizeMerger) resolveOwnMerge(mapping *yaml.Node) {
	var explicit, merges []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		if isMerge(pair[0]) {
			merges = append(merges, pair...)
		} else {
			explicit = append(explicit, pair...)
		}
	}
	// kustomize refuses a second merge key, so only Kubernetes' reading counts there.
	if len(merges) != 2 {
		return
	}
	byKubernetes := map[string]*yaml.Node{}
	for _, e := range entries(mapping) {
		byKubernetes[resolve(e.key).Value] = e.value
	}
	mapping.Content = withMerged(explicit, mergeSources(merges[1]))
	differs := func(e entry) bool {
		other := byKubernetes[resolve(e.key).Value]
		return other != e.value && !reflect.DeepEqual(data(other), data(e.value))
	}
	if m.firstDispute == nil && slices.ContainsFunc(entries(mapping), differs) {
		m.firstDispute = merges[0]
	}
}

// withMerged adds to some pairs the keys that they lack, each from the first source that has it.
func withMerged(pairs, sources []*yaml.Node) []*yaml.Node {
	var taken nameIndex
	for pair := range slices.Chunk(pairs, 2) {
		taken.add(resolve(pair[0]).Value)
	}
	for _, source := range sources {
		for pair := range slices.Chunk(resolve(source).Content, 2) {
			switch _, isTaken := taken.add(resolve(pair[0]).Value); {
			case isTaken:
			// kyaml copies a source's own merge key, which then gives way to every other key.
			case isMerge(pair[0]):
				pairs = slices.Concat(pair, pairs)
			default:
				pairs = append(pairs, pair...)
			}
		}
	}
	return pairs
}
