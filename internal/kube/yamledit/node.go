package yamledit

import (
	"slices"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// Node is the value at one path of a document, seen through aliases and merge
// keys. A path that leads nowhere gives a Node that does not exist but can be set.
type Node struct {
	tree   *Tree
	parent *Node
	step   step
	value  *yaml.Node
	// written is where the reader would look for it: its key, or the item itself.
	written *yaml.Node
}

// step leads from a node to a child: a key, or an index where that is not negative.
type step struct {
	key   string
	index int
}

func keyStep(key string) step { return step{key, -1} }

// Root returns the document's value as it was read, without the recorded edits.
func (t *Tree) Root() *Node { return &Node{tree: t, value: t.root, written: t.root} }

// Tree returns the tree that n belongs to.
func (n *Node) Tree() *Tree { return n.tree }

// Parent returns nil for the root.
func (n *Node) Parent() *Node { return n.parent }

// Key is the last key of n's path, or "" for an item of a list.
func (n *Node) Key() string { return n.step.key }

// Index is the place of an item in its list, and negative for any other node.
func (n *Node) Index() int {
	if n.parent == nil {
		return -1
	}
	return n.step.index
}

// Exists reports whether the document has this path, even if only as null.
func (n *Node) Exists() bool { return n.value != nil }

// IsMap reports whether n is a mapping.
func (n *Node) IsMap() bool { return n.is(yaml.MappingNode) }

// IsList reports whether n is a sequence.
func (n *Node) IsList() bool { return n.is(yaml.SequenceNode) }

// IsScalar reports whether n is a string, number or boolean.
func (n *Node) IsScalar() bool { return n.is(yaml.ScalarNode) && !n.IsNull() }

// IsNull reports whether n is null or does not exist.
func (n *Node) IsNull() bool { return isNull(n.value) }

// IsString reports whether Kubernetes reads n as a string.
func (n *Node) IsString() bool { return n.is(yaml.ScalarNode) && isString(n.value) }

func (n *Node) is(kind yaml.Kind) bool { return n.value != nil && n.value.Kind == kind }

// Text is a scalar as written, so 1.10 is "1.10". It is "" for anything else.
func (n *Node) Text() string {
	if !n.IsScalar() {
		return ""
	}
	if n.value.Tag == "!!binary" {
		text, _ := scalarData(n.value).(string)
		return text
	}
	return n.value.Value
}

// Written returns where a scalar's text stands in its stream, without quotes or a block's header.
func (n *Node) Written() Span {
	t := n.tree
	if !n.IsScalar() {
		return Span{}
	}
	start, _ := t.body(n.value)
	end := t.scalarEnd(n.value)
	switch {
	case n.value.Style&quotedStyles != 0:
		start, end = start+1, end-1
	case isBlockScalar(n.value):
		start = min(skipBlank(t.text, nextBreak(t.text, start)), end)
	}
	return Span{t.doc.Offset + start, t.doc.Offset + end}
}

// Comment is what follows a scalar on its line, with its #.
func (n *Node) Comment() string {
	if n.value == nil {
		return ""
	}
	return n.value.LineComment
}

// Get follows keys down from n.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		var found entry
		if n.IsMap() {
			found = lookup(n.value, key)
		}
		n = n.child(keyStep(key), found.key, found.value)
	}
	return n
}

// TextOf is Get(key).Text() without the cost of a Node.
func (n *Node) TextOf(key string) string {
	if !n.IsMap() {
		return ""
	}
	field := Node{value: resolve(lookup(n.value, key).value)}
	return field.Text()
}

// Item returns the item of a list at index.
func (n *Node) Item(index int) *Node {
	var item *yaml.Node
	if n.IsList() && index < len(n.value.Content) {
		item = n.value.Content[index]
	}
	return n.child(step{index: index}, item, item)
}

func (n *Node) child(s step, written, value *yaml.Node) *Node {
	return &Node{tree: n.tree, parent: n, step: s, value: resolve(value), written: written}
}

// Items returns the items of a list, and nothing for any other node.
func (n *Node) Items() []*Node {
	if !n.IsList() {
		return nil
	}
	items := make([]*Node, len(n.value.Content))
	for i := range items {
		items[i] = n.Item(i)
	}
	return items
}

// Fields returns the values of a mapping, and nothing for any other node.
func (n *Node) Fields() []*Node {
	if !n.IsMap() {
		return nil
	}
	var room [16]entry
	all := entriesIn(room[:0], n.value)
	fields := slices.Grow([]*Node(nil), len(all))
	for _, e := range all {
		fields = append(fields, n.child(keyStep(resolve(e.key).Value), e.key, e.value))
	}
	return fields
}

// HasMergeKey reports whether n is a mapping with a merge key of its own.
func (n *Node) HasMergeKey() bool { return n.IsMap() && slices.ContainsFunc(n.value.Content, isMerge) }

// Walk visits n and everything below it.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, child := range append(n.Fields(), n.Items()...) {
		child.Walk(visit)
	}
}

// Scalars returns the scalars at or below n whose text satisfies wanted.
func (n *Node) Scalars(wanted func(string) bool) []*Node {
	// Nearly always there is none, and this search allocates nothing.
	if n.value == nil || !hasScalar(n.value, wanted) {
		return nil
	}
	var found []*Node
	n.Walk(func(inner *Node) {
		if inner.IsScalar() && wanted(inner.Text()) {
			found = append(found, inner)
		}
	})
	return found
}

func hasScalar(n *yaml.Node, wanted func(string) bool) bool {
	if n = resolve(n); n.Kind == yaml.ScalarNode {
		return wanted(n.Value)
	}
	return slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return hasScalar(child, wanted) })
}

// Duplicates returns each repeated key at or below n, placed at the repeat.
func (n *Node) Duplicates() []*Node {
	if !n.tree.hasDuplicates {
		return nil
	}
	var found []*Node
	n.Walk(func(inner *Node) {
		if inner.IsMap() {
			for _, key := range repeatedKeys(inner.value) {
				found = append(found, inner.child(keyStep(resolve(key).Value), key, nil))
			}
		}
	})
	return found
}

// Line is n's line in the whole stream, or that of its nearest written ancestor.
func (n *Node) Line() int {
	for n.parent != nil && (n.written == nil || n.written.Line == 0) {
		n = n.parent
	}
	if n.written == nil {
		return n.tree.doc.Line
	}
	return n.tree.lineOf(n.written)
}

// PathFrom spells the way from ancestor to n, as in a.b[0]["dotted.key"].
// With a nil ancestor it starts at the root.
func (n *Node) PathFrom(ancestor *Node) string {
	return string(n.appendPath(make([]byte, 0, 64), ancestor))
}

func (n *Node) appendPath(path []byte, ancestor *Node) []byte {
	if n == ancestor || n.parent == nil {
		return path
	}
	path = n.parent.appendPath(path, ancestor)
	switch key := n.step.key; {
	case n.step.index >= 0:
		return append(strconv.AppendInt(append(path, '['), int64(n.step.index), 10), ']')
	case key == "" || strings.ContainsFunc(key, func(r rune) bool { return !IsBareKeyRune(r) }):
		return append(strconv.AppendQuote(append(path, '['), key), ']')
	case len(path) > 0:
		return append(append(path, '.'), key...)
	default:
		return append(path, key...)
	}
}

// IsBareKeyRune reports whether a key in a path may hold r without quotes.
func IsBareKeyRune(r rune) bool { return isAlphanumeric(r) || r == '_' || r == '-' || r == '/' }

func isAlphanumeric(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
}
