package yamledit

import (
	"slices"

	yaml "go.yaml.in/yaml/v3"
)

// Splice replaces the bytes from Start to End of the stream with Text.
type Splice struct {
	Start, End int
	Text       string
	// Marks are those of the edits that it carries out. A splice without marks
	// keeps a value from changing along with an edit elsewhere.
	Marks []int
}

// Splices turns the recorded edits into changes of the stream, in order. It
// parses the outcome again, and fails unless exactly the edits have changed.
func (t *Tree) Splices() ([]Splice, error) {
	if t.edits == nil {
		return nil, nil
	}
	t.settle()
	w := &writer{Tree: t, eol: t.doc.lineEnding()}
	w.node(nil, t.root, t.edits)
	slices.SortStableFunc(w.splices, func(a, b Splice) int { return a.Start - b.Start })
	if err := t.verify(w.splices); err != nil {
		return nil, err
	}
	for i := range w.splices {
		w.splices[i].Start += t.doc.Offset
		w.splices[i].End += t.doc.Offset
	}
	return w.splices, nil
}

// RelativeTo returns splices for the text that starts at offset.
func RelativeTo(offset int, splices []Splice) []Splice {
	moved := slices.Clone(splices)
	for i := range moved {
		moved[i].Start -= offset
		moved[i].End -= offset
	}
	return moved
}

// Apply returns text with splices made.
func Apply(text []byte, splices []Splice) []byte {
	size := len(text)
	for _, s := range splices {
		size += len(s.Text)
	}
	out, done := make([]byte, 0, size), 0
	for _, s := range splices {
		out = append(append(out, text[done:s.Start]...), s.Text...)
		done = s.End
	}
	return append(out, text[done:]...)
}

// writer walks the text's own structure beside the tree of edits.
type writer struct {
	*Tree
	eol     string
	splices []Splice
	// atAnchor is the edit made to each anchored node, which its aliases inherit.
	atAnchor map[*yaml.Node]*edit
}

func (w *writer) put(at Span, text string, marks []int) {
	w.splices = append(w.splices, Splice{at.Start, at.End, text, marks})
}

func (w *writer) insert(at int, text string, marks []int) { w.put(Span{at, at}, text, marks) }

// node makes n read as e says. Where there are aliases it must visit unedited
// nodes too, to keep them from following an anchor that changed.
func (w *writer) node(key, n *yaml.Node, e *edit) {
	if e == nil && !w.hasAliases {
		return
	}
	if n.Anchor != "" {
		if w.atAnchor == nil {
			w.atAnchor = map[*yaml.Node]*edit{}
		}
		w.atAnchor[n] = e
	}
	switch n.Kind {
	case yaml.AliasNode:
		if !sameEdit(e, w.atAnchor[n.Alias]) {
			w.expandAlias(n, e)
		}
	case yaml.MappingNode:
		w.mapping(n, e)
	case yaml.SequenceNode:
		w.sequence(n, e)
	default:
		if e != nil {
			w.scalar(key, n, e)
		}
	}
}

func (w *writer) sequence(n *yaml.Node, e *edit) {
	for i, item := range n.Content {
		w.node(nil, item, e.find(step{index: i}))
	}
	if e != nil {
		for i, item := range e.appended {
			w.appendItem(n, item, i, e.marks[i:i+1])
		}
	}
}

func (w *writer) mapping(n *yaml.Node, e *edit) {
	// counts holds the edit for each key that is the one to count among its duplicates.
	counts, found := map[*yaml.Node]*edit{}, map[*edit]bool{}
	var added []*edit
	if e != nil {
		var room [16]entry
		for _, field := range entriesIn(room[:0], n) {
			if child := e.find(keyStep(resolve(field.key).Value)); child != nil {
				counts[field.key], found[child] = child, true
			}
		}
		added = slices.DeleteFunc(slices.Clone(e.children), func(child *edit) bool { return found[child] })
	}
	var additions []addition
	for i := 0; i < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		w.node(nil, key, nil)
		if isMerge(key) {
			additions = append(additions, w.merge(n, i, e)...)
		} else {
			w.node(key, value, counts[key])
		}
	}
	for _, child := range added {
		additions = append(additions, addition{child.step.key, applied(nil, child), child.after, child.allMarks()})
	}
	w.addKeys(n, additions)
}
