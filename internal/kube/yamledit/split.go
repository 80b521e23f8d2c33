package yamledit

import (
	"bytes"
	"fmt"
	"unicode"
)

// Document is the part of a stream that holds one value.
type Document struct {
	Text []byte
	// Head is what precedes the value: the marker and leading comments.
	Head []byte
	// Offset and Line place Text in the stream.
	Offset, Line int
	JSON         bool
	// isItem is set for an item of a List. In YAML its text starts with its dash.
	isItem bool
	// lastFlush is where the last line that is not indented starts in Text.
	lastFlush int32
	// list is set for a document that has items, and for each of them.
	list *listLayout
}

// Split returns the documents of a UTF-8 stream. Those that hold only comments
// are left out: they have nothing to read or edit.
func Split(stream []byte) []Document {
	s := splitter{stream: stream, line: 1, content: -1}
	line := 1
	for at := 0; at < len(stream); line++ {
		next := LineEnd(stream, at)
		if stream[at] == ' ' && s.content >= 0 {
			at = next
			continue
		}
		if hasPrefix(stream[at:], bom) {
			s.cut(at, at+len(bom), line)
			at += len(bom)
		}
		s.read(at, next, line)
		if at < next && !isBlank(stream[at]) && stream[at] != '#' {
			s.lastFlush = at
		}
		at = next
	}
	s.cut(len(stream), len(stream), line)
	return s.documents
}

type splitter struct {
	stream    []byte
	documents []Document
	// The open document starts at start, on line. Its value starts at content, or -1.
	start, line, content int
	afterDirective       bool
	// lastFlush is where the last line before the one being read that is not indented starts.
	lastFlush int
	// list is set once the open document has had a line that starts with the key items.
	list *listLayout
}

func (s *splitter) read(at, next, line int) {
	text := s.stream[at:next]
	switch {
	case isMarker(text, "---"):
		if !s.afterDirective {
			s.cut(at, at, line)
		}
		s.afterDirective = false
		s.findContent(at+3, next)
	case isGluedMarker(text):
		// A YAML parser would take this marker for text, so the document starts after it.
		comment := bytes.TrimLeftFunc(text[len("---"):], isSpaceInLine)
		s.cut(at, next-len(comment), line)
		s.afterDirective = false
	case isMarker(text, "..."):
		s.findContent(at+3, next)
		s.lastFlush = at
		s.cut(next, next, line+1)
	case s.content < 0 && (hasPrefix(text, "%YAML ") || hasPrefix(text, "%TAG ")):
		if !s.afterDirective {
			s.start, s.line = at, line
		}
		s.afterDirective = true
	case hasPrefix(text, itemsKey+":"):
		s.list = &listLayout{keyAt: at}
		s.findContent(at, next)
	default:
		s.findContent(at, next)
	}
}

func (s *splitter) findContent(from, to int) {
	if s.content >= 0 {
		return
	}
	if at := skipSpace(s.stream[:to], from); at < to {
		s.content, s.afterDirective = at, false
	}
}

// cut closes the open document at end, and opens the next at start.
func (s *splitter) cut(end, start, line int) {
	if s.content >= 0 {
		s.emit(end)
	}
	s.start, s.line, s.content, s.list = start, line, -1, nil
}

// emit records the open document, which is several where JSON values follow
// each other without a marker.
func (s *splitter) emit(end int) {
	text := s.stream[:end]
	start, line, content := s.start, s.line, s.content
	for text[content] == '{' {
		length, list := scanJSON(text[content:])
		next := skipSpace(text, content+length)
		if length == 0 || hasPrefix(text[next:], ":") {
			break
		}
		line += bytes.Count(text[start:content], []byte{'\n'})
		value := text[content : content+length]
		s.documents = append(s.documents,
			Document{Text: value, Head: text[start:content], Offset: content, Line: line, JSON: true, list: list})
		if next == end || isMarker(text[next:], "...") && skipSpace(text, next+3) == end {
			return
		}
		line += bytes.Count(value, []byte{'\n'})
		start, content = content+length, next
	}
	s.documents = append(s.documents, Document{
		Text: text[start:], Head: text[start:content], Offset: start, Line: line, lastFlush: int32(s.lastFlush - start),
		list: s.list,
	})
}

func isMarker(line []byte, marker string) bool {
	return hasPrefix(line, marker) && (len(line) == len(marker) || isBlank(line[len(marker)]))
}

// isGluedMarker reports a line such as "---# Source: x", which separates
// documents for kubectl, though not in YAML.
func isGluedMarker(line []byte) bool {
	if !hasPrefix(line, "---") {
		return false
	}
	rest := bytes.TrimSpace(line[len("---"):])
	return len(rest) == 0 || rest[0] == '#'
}

func isSpaceInLine(r rune) bool { return r != '\n' && unicode.IsSpace(r) }

// LineEnd is the offset just after the next line feed, or the end of text.
func LineEnd(text []byte, from int) int {
	if i := bytes.IndexByte(text[from:], '\n'); i >= 0 {
		return from + i + 1
	}
	return len(text)
}

// CheckSize refuses a document past MaxDocumentBytes.
func (d Document) CheckSize() error {
	if len(d.Text) <= MaxDocumentBytes {
		return nil
	}
	message := fmt.Sprintf("the document is past the limit of %d MiB a document", MaxDocumentBytes>>20)
	if d.isItem {
		message = fmt.Sprintf("the item is past the limit of %d MiB an item of a List", MaxDocumentBytes>>20)
	}
	return &Error{Line: d.Line, Limit: true, Message: message}
}

// Before returns the part of a block mapping that precedes its top-level key
// first, if every top-level key from there on is certain to be first or one of
// others. It lets a caller read a document's identity without parsing its bulk.
// The part parses only if first really is a key, and not inside a quoted string.
func (d Document) Before(first string, others ...string) (Document, bool) {
	at := bytes.Index(d.Text, []byte("\n"+first+":")) + 1
	indented := len(d.Head) > 0 && d.Head[len(d.Head)-1] != '\n'
	if d.JSON || at == 0 || indented || d.Text[len(d.Head)] == '{' || hasUnusualBreak(d.Text) {
		return Document{}, false
	}
	for i := at; i <= int(d.lastFlush); i = LineEnd(d.Text, i) {
		if c := d.Text[i]; !isBlank(c) && c != '#' && !startsWithKey(d.Text[i:], append(others, first)) {
			return Document{}, false
		}
	}
	d.Text = d.Text[:at]
	return d, true
}

func startsWithKey(line []byte, keys []string) bool {
	for _, key := range keys {
		if isMarker(line, key+":") {
			return true
		}
	}
	return false
}

// HasLine reports whether a line of the stream is in the document.
func (d Document) HasLine(line int) bool {
	return d.Line <= line && line <= d.Line+bytes.Count(bytes.TrimSuffix(d.Text, []byte("\n")), []byte("\n"))
}
