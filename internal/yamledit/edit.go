package yamledit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// Value is something to write into a document.
type Value struct{ node *yaml.Node }

// Field is a key and value of a Map.
type Field struct {
	Key   string
	Value Value
}

// String is a value that every reader takes for a string, whatever it looks like.
func String(text string) Value {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if !canBePlain(text) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return Value{n}
}

// Int is an integer value.
func Int(number int) Value {
	return Value{&yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(number)}}
}

// Map is a mapping with its fields in the order given.
func Map(fields ...Field) Value {
	n := &yaml.Node{Kind: yaml.MappingNode}
	for _, f := range fields {
		n.Content = append(n.Content, String(f.Key).node, f.Value.node)
	}
	return Value{n}
}

// Text is the text of a scalar value.
func (v Value) Text() string { return v.node.Value }

// edit is a node of the tree of edits, which mirrors the paths they are made at.
type edit struct {
	step     step
	value    *yaml.Node
	ranges   []textRange
	appended []*yaml.Node
	children []*edit
	// byStep indexes children once there are many, as in a long list.
	byStep map[step]*edit
	// after names the key that this one should follow if it is new.
	after string
	marks []int
}

// textRange replaces the bytes from start to end of a string.
type textRange struct {
	start, end int
	text       string
	mark       int
}

const maxUnindexedChildren = 8

func (e *edit) find(s step) *edit {
	if e == nil {
		return nil
	}
	if e.byStep != nil {
		return e.byStep[s]
	}
	for _, child := range e.children {
		if child.step == s {
			return child
		}
	}
	return nil
}

func (e *edit) add(child *edit) *edit {
	e.children = append(e.children, child)
	if e.byStep != nil {
		e.byStep[child.step] = child
	} else if len(e.children) > maxUnindexedChildren {
		e.byStep = map[step]*edit{}
		for _, c := range e.children {
			e.byStep[c.step] = c
		}
	}
	return child
}

func (e *edit) allChildren() []*edit {
	if e == nil {
		return nil
	}
	return e.children
}

// allMarks lists the marks of e and of the edits below it.
func (e *edit) allMarks() []int {
	if e == nil {
		return nil
	}
	marks := slices.Clip(e.marks)
	for _, child := range e.children {
		marks = append(marks, child.allMarks()...)
	}
	return marks
}

// sameEdit reports whether two edits of one node give the same value.
func sameEdit(a, b *edit) bool {
	if a == nil || b == nil {
		return a == b
	}
	if !sameValue(a.value, b.value) || !slices.EqualFunc(a.appended, b.appended, sameValue) || len(a.children) != len(b.children) {
		return false
	}
	return !slices.ContainsFunc(a.children, func(child *edit) bool { return !sameEdit(child, b.find(child.step)) })
}

func sameValue(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Style == b.Style && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameValue)
}

// editAt returns the edit of n, making the way there. Maps that are missing or
// null on the way will be created.
func (n *Node) editAt() (*edit, error) {
	if n.parent == nil {
		if n.tree.edits == nil {
			n.tree.edits = &edit{}
		}
		return n.tree.edits, nil
	}
	if n.step.index >= 0 && !n.Exists() {
		return nil, fmt.Errorf("%s does not exist", n.PathFrom(nil))
	}
	if n.step.index < 0 && !n.parent.IsMap() && !n.parent.IsNull() {
		return nil, fmt.Errorf("%s is not a map", n.parent.PathFrom(nil))
	}
	parent, err := n.parent.editAt()
	if err != nil {
		return nil, err
	}
	if e := parent.find(n.step); e != nil {
		return e, nil
	}
	return parent.add(&edit{step: n.step}), nil
}

// Set records that n becomes a scalar. If n's key is new, it goes after the key
// named after, or else first. The mark comes back on the splices that result.
func (n *Node) Set(scalar Value, after string, mark int) error {
	if n.IsMap() || n.IsList() {
		return fmt.Errorf("%s is a map or a list, not a single value", n.PathFrom(nil))
	}
	e, err := n.editAt()
	if err != nil {
		return err
	}
	if e.value != nil && !sameValue(e.value, scalar.node) {
		return fmt.Errorf("%s is given two different values", n.PathFrom(nil))
	}
	e.value, e.after, e.marks = scalar.node, after, append(e.marks, mark)
	return nil
}

// Replace records that the bytes from start to end of the string n become text.
// Neither the old nor the new text may be empty or hold white space or quotes.
func (n *Node) Replace(start, end int, text string, mark int) error {
	e, err := n.editAt()
	if err != nil {
		return err
	}
	e.ranges, e.marks = append(e.ranges, textRange{start, end, text, mark}), append(e.marks, mark)
	n.tree.unsettled = append(n.tree.unsettled, unsettledText{e, n.Text()})
	return nil
}

// unsettledText is a string whose new value is still to be built from its
// ranges. Building it once keeps a string with many ranges linear.
type unsettledText struct {
	edit *edit
	old  string
}

func (t *Tree) settle() {
	for _, u := range t.unsettled {
		u.edit.value = nil
	}
	for _, u := range t.unsettled {
		if u.edit.value != nil {
			continue
		}
		slices.SortFunc(u.edit.ranges, func(a, b textRange) int { return a.start - b.start })
		var text strings.Builder
		done := 0
		for _, r := range u.edit.ranges {
			text.WriteString(u.old[done:r.start])
			text.WriteString(r.text)
			done = r.end
		}
		u.edit.value = String(text.String() + u.old[done:]).node
	}
	t.unsettled = nil
}

// Append records a new last item for the list n, which may be missing or null.
func (n *Node) Append(item Value, mark int) error {
	if !n.IsList() && !n.IsNull() {
		return fmt.Errorf("%s is not a list", n.PathFrom(nil))
	}
	e, err := n.editAt()
	if err != nil {
		return err
	}
	e.appended, e.marks = append(e.appended, item.node), append(e.marks, mark)
	return nil
}

// Edited reports whether an edit is recorded at or below n.
func (n *Node) Edited() bool { return n.recorded() != nil }

func (n *Node) recorded() *edit {
	if n.parent == nil {
		return n.tree.edits
	}
	return n.parent.recorded().find(n.step)
}

// Result returns n as it reads with the recorded edits made. It is for reading only.
func (n *Node) Result() *Node {
	n.tree.settle()
	result := *n
	result.value = applied(n.value, n.recorded())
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
	for _, field := range entries(n) {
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
