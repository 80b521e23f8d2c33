package yamledit

import (
	"slices"

	yaml "go.yaml.in/yaml/v3"
)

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
	// shift is how far the text after the range moves, once the string is settled.
	shift int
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
	if !sameValue(a.value, b.value) || !slices.EqualFunc(a.appended, b.appended, sameValue) ||
		len(a.children) != len(b.children) {
		return false
	}
	return !slices.ContainsFunc(a.children, func(child *edit) bool { return !sameEdit(child, b.find(child.step)) })
}

func sameValue(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Style == b.Style && a.Value == b.Value &&
		slices.EqualFunc(a.Content, b.Content, sameValue)
}
