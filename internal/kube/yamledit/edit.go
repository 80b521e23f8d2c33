package yamledit

import (
	"fmt"
	"slices"
	"strings"
)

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

// WithoutKeepingEdits runs trial on the tree as it was read, and drops the edits that trial records.
func (t *Tree) WithoutKeepingEdits(trial func()) {
	edits, unsettled := t.edits, t.unsettled
	t.edits, t.unsettled = nil, nil
	trial()
	t.edits, t.unsettled = edits, unsettled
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
// The old text must not be empty, and neither may hold white space or quotes.
func (n *Node) Replace(start, end int, text string, mark int) error {
	e, err := n.editAt()
	if err != nil {
		return err
	}
	e.ranges = append(e.ranges, textRange{start: start, end: end, text: text, mark: mark})
	e.marks = append(e.marks, mark)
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
		for i, r := range u.edit.ranges {
			text.WriteString(u.old[done:r.start])
			text.WriteString(r.text)
			done = r.end
			u.edit.ranges[i].shift = text.Len() - r.end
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
