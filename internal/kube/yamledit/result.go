package yamledit

import (
	"slices"
	"sort"

	yaml "go.yaml.in/yaml/v3"
)

// Edited reports whether an edit is recorded at or below n.
func (n *Node) Edited() bool { return n.recorded() != nil }

// Edits returns the fields at or below n that are set or appended to. Those that are new do not exist.
func (n *Node) Edits() []*Node {
	e := n.recorded()
	if e == nil {
		return nil
	}
	var fields []*Node
	if e.marks != nil {
		fields = append(fields, n)
	}
	for _, child := range e.children {
		if child.step.index >= 0 {
			fields = append(fields, n.Item(child.step.index).Edits()...)
		} else {
			fields = append(fields, n.Get(child.step.key).Edits()...)
		}
	}
	return fields
}

// ResultRange returns what stands in the string n, once edited, where the bytes from start to end were.
func (n *Node) ResultRange(start, end int) string {
	text := n.Result().Text()
	e := n.recorded()
	moved := func(offset int) int {
		if e == nil {
			return offset
		}
		before := sort.Search(len(e.ranges), func(i int) bool { return e.ranges[i].end > offset })
		if before > 0 {
			offset += e.ranges[before-1].shift
		}
		return min(offset, len(text))
	}
	return text[moved(start):moved(end)]
}

func (n *Node) recorded() *edit {
	if n.parent == nil || n.tree.edits == nil {
		return n.tree.edits
	}
	return n.parent.recorded().find(n.step)
}

// Result returns n as it reads with the recorded edits made. It is for reading only.
func (n *Node) Result() *Node {
	n.tree.settle()
	e := n.recorded()
	if e == nil {
		return n
	}
	result := *n
	result.value = applied(n.value, e)
	return &result
}

// Reread returns n with its edits made, as if that had been parsed. Its line numbers stay those of the input.
func (n *Node) Reread() *Node {
	result := *n.Result()
	unedited := *n.tree
	unedited.edits = nil
	result.tree = &unedited
	return &result
}

// applied returns the value of n after e. It shares what e leaves alone.
func applied(n *yaml.Node, e *edit) *yaml.Node {
	n = resolve(n)
	switch {
	case e == nil:
		return n
	case e.value != nil:
		return e.value
	case isNull(n) && e.appended != nil:
		return &yaml.Node{Kind: yaml.SequenceNode, Content: e.appended}
	case isNull(n):
		n = &yaml.Node{Kind: yaml.MappingNode}
	}
	result := *n
	if n.Kind == yaml.SequenceNode {
		result.Content = slices.Concat(n.Content, e.appended)
		for _, child := range e.children {
			result.Content[child.step.index] = applied(n.Content[child.step.index], child)
		}
		return &result
	}
	result.Content = make([]*yaml.Node, 0, len(n.Content)+2*len(e.children))
	var existing nameIndex
	var room [16]entry
	for _, field := range entriesIn(room[:0], n) {
		name := resolve(field.key).Value
		existing.add(name)
		result.Content = append(result.Content, field.key, applied(field.value, e.find(keyStep(name))))
	}
	for _, child := range e.children {
		if _, exists := existing.add(child.step.key); !exists {
			result.Content = append(result.Content, String(child.step.key).node, applied(nil, child))
		}
	}
	return &result
}
