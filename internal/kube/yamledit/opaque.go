package yamledit

import (
	"slices"

	yaml "go.yaml.in/yaml/v3"
)

// Span is a range of bytes in a document.
type Span struct{ Start, End int }

// Opaque returns, in order, where the document's comments are, and the values
// that canShow refuses. All other text is keys, punctuation and accepted values.
// All of a document that does not parse is one such value.
func (d Document) Opaque(canShow func(*Node) bool) (values, comments []Span) {
	if list, envelope := d.SplitList(); list != nil {
		if values, comments, ok := list.opaque(envelope, canShow); ok {
			return values, comments
		}
	}
	tree, err := Parse(d)
	if err != nil {
		return []Span{{End: len(d.Text)}}, nil
	}
	return tree.opaque(canShow)
}

func (l *List) opaque(envelope *Tree, canShow func(*Node) bool) (values, comments []Span, ok bool) {
	add := func(tree *Tree, place func(offset int) int) {
		ownValues, ownComments := tree.opaque(canShow)
		for _, value := range ownValues {
			values = append(values, Span{place(value.Start), place(value.End)})
		}
		for _, comment := range ownComments {
			comments = append(comments, Span{place(comment.Start), place(comment.End)})
		}
	}
	add(envelope, l.InDocument)
	for _, item := range l.Items {
		tree, err := Parse(item)
		if err != nil {
			return nil, nil, false
		}
		add(tree, func(offset int) int { return offset + item.Offset - l.Envelope.Offset })
	}
	byStart := func(a, b Span) int { return a.Start - b.Start }
	slices.SortFunc(values, byStart)
	slices.SortFunc(comments, byStart)
	return values, comments, true
}

func (t *Tree) opaque(canShow func(*Node) bool) (values, comments []Span) {
	s := opaqueScan{source: &t.source, canShow: canShow}
	if t.root != nil {
		s.visit(t.Root(), nil, t.root)
	}
	s.skipTo(len(t.text))
	return s.values, s.comments
}

// opaqueScan walks a document as it is written, so each scalar comes once and in order.
type opaqueScan struct {
	*source
	canShow          func(*Node) bool
	values, comments []Span
	// done is the end of the last scalar.
	done int
}

// visit takes n as it is written, under key, and at as it is read.
func (s *opaqueScan) visit(at *Node, key, n *yaml.Node) {
	switch n.Kind {
	case yaml.MappingNode:
		for pair := range slices.Chunk(n.Content, 2) {
			key, value := pair[0], pair[1]
			s.pass(nil, key)
			s.visit(at.child(keyStep(resolve(key).Value), key, value), key, value)
		}
	case yaml.SequenceNode:
		for i, item := range n.Content {
			s.visit(at.child(step{index: i}, item, item), nil, item)
		}
	case yaml.ScalarNode:
		// An unquoted password that starts with ! or & is read as a tag or an anchor.
		hasStrayMark := isUnwritten(n) && n.Anchor != "" || n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str"
		if isUnwritten(n) && !hasStrayMark {
			return
		}
		if written := s.pass(key, n); hasStrayMark || !s.canShow(at) {
			s.values = append(s.values, written)
		}
	}
}

// pass moves past a scalar, and returns where it is.
func (s *opaqueScan) pass(key, n *yaml.Node) Span {
	start := max(s.start(n), s.done)
	s.skipTo(start)
	if isBlockScalar(n) {
		header := s.blockHeader(n)
		s.done = header.End
		s.skipTo(nextBreak(s.text, header.End))
		start = s.done
	}
	s.done = max(s.end(key, n), s.done)
	return Span{start, s.done}
}

// skipTo passes text that holds no scalar, where # can only start a comment.
func (s *opaqueScan) skipTo(end int) {
	for ; s.done < end; s.done++ {
		if s.text[s.done] == '#' {
			comment := Span{s.done, nextBreak(s.text, s.done)}
			s.comments = append(s.comments, comment)
			s.done = comment.End - 1
		}
	}
}
