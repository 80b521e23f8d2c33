package yamledit

import (
	"bytes"
	"unicode/utf8"

	yaml "go.yaml.in/yaml/v3"
)

// source finds nodes in a document's text. The parser gives only a start, as a
// line and a column in code points.
type source struct {
	text []byte
	json bool
	// lineStarts counts lines as the parser does. It is built on first use.
	lineStarts []int
	// editorLines numbers those lines as an editor does. It is nil where the two agree.
	editorLines []int
	// cursor is the last position found. Edits come in order, so starting from
	// it keeps a document on one long line linear.
	cursor struct{ line, column, offset int }
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// breakLength is the length of the line break at text[at], or 0. The parser
// counts a lone CR, U+0085, U+2028 and U+2029 as breaks.
func breakLength(text []byte, at int) int {
	if at >= len(text) {
		return 0
	}
	switch rest := text[at:]; {
	case rest[0] == '\n':
		return 1
	case rest[0] > '\r' && rest[0] < 0xc2:
		return 0
	case hasPrefix(rest, "\r\n"), hasPrefix(rest, "\u0085"):
		return 2
	case rest[0] == '\r':
		return 1
	case hasPrefix(rest, "\u2028"), hasPrefix(rest, "\u2029"):
		return 3
	}
	return 0
}

func hasUnusualBreak(text []byte) bool {
	return bytes.IndexByte(text, '\r') >= 0 && bytes.Count(text, []byte("\r")) != bytes.Count(text, []byte("\r\n")) ||
		bytes.Contains(text, []byte("\u0085")) || bytes.Contains(text, []byte("\u2028")) ||
		bytes.Contains(text, []byte("\u2029"))
}

// nextBreak is the offset of the next line break, or the end of text.
func nextBreak(text []byte, at int) int {
	for at < len(text) && breakLength(text, at) == 0 {
		at++
	}
	return at
}

// skipSpace passes white space, line breaks and comments.
func skipSpace(text []byte, at int) int {
	for at < len(text) {
		switch size := breakLength(text, at); {
		case size > 0:
			at += size
		case isBlank(text[at]):
			at++
		case text[at] == '#':
			at = nextBreak(text, at)
		default:
			return at
		}
	}
	return at
}

func (s *source) indexLines() {
	if s.lineStarts != nil {
		return
	}
	unusualBreaks, line := hasUnusualBreak(s.text), 1
	s.lineStarts = make([]int, 0, bytes.Count(s.text, []byte{'\n'})+2)
	for at := 0; at < len(s.text); {
		s.lineStarts = append(s.lineStarts, at)
		if !unusualBreaks {
			at = LineEnd(s.text, at)
			continue
		}
		s.editorLines = append(s.editorLines, line)
		at = nextBreak(s.text, at)
		if at += breakLength(s.text, at); s.text[at-1] == '\n' {
			line++
		}
	}
	s.lineStarts = append(s.lineStarts, len(s.text))
}

// start is the offset of n, or of its anchor or tag if it has one.
func (s *source) start(n *yaml.Node) int {
	if s.json {
		return n.Column
	}
	s.indexLines()
	c := &s.cursor
	if c.line != n.Line {
		c.line, c.column, c.offset = n.Line, 1, s.lineStarts[min(n.Line, len(s.lineStarts))-1]
	}
	for ; c.column < n.Column; c.column++ {
		_, size := utf8.DecodeRune(s.text[c.offset:])
		c.offset += size
	}
	for ; c.column > n.Column; c.column-- {
		_, size := utf8.DecodeLastRune(s.text[:c.offset])
		c.offset -= size
	}
	return c.offset
}

// lineOf is n's line in the whole stream, as an editor counts.
func (t *Tree) lineOf(n *yaml.Node) int {
	if !t.json {
		if t.indexLines(); t.editorLines != nil {
			return t.doc.Line + t.editorLines[min(n.Line, len(t.editorLines))-1] - 1
		}
	}
	return t.doc.Line + n.Line - 1
}

// lineEnding is the line end that added lines use: that of the value's first line.
func (d Document) lineEnding() string {
	if d.isItem {
		return d.list.lineEnding
	}
	from := len(d.Head)
	if d.JSON || bytes.IndexByte(d.Text[from:], '\n') < 0 {
		from = 0
	}
	at := from + max(bytes.IndexAny(d.Text[from:], "\r\n"), 0)
	switch {
	case hasPrefix(d.Text[at:], "\r\n"):
		return "\r\n"
	case d.Text[at] == '\r' && bytes.IndexByte(d.Text, '\n') < 0:
		return "\r"
	}
	return "\n"
}

// isCompact reports JSON without a space at its first colon.
func (t *Tree) isCompact() bool {
	if t.doc.isItem {
		return t.doc.list.isCompact
	}
	if !t.json {
		return false
	}
	afterKey := t.text[t.scalarEnd(t.root.Content[0]):]
	return !hasPrefix(afterKey, ": ") && !hasPrefix(afterKey, " :")
}

// indentBefore returns the white space before offset, if nothing else precedes it on its line.
func (s *source) indentBefore(offset int) (indent string, ok bool) {
	at := offset
	for at > 0 && (s.text[at-1] == ' ' || s.text[at-1] == '\t') {
		at--
	}
	return string(s.text[at:offset]), at > 0 && s.text[at-1] == '\n'
}
