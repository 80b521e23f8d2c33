package yamledit

import (
	"bytes"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// addition is a new key for a mapping.
type addition struct {
	key   string
	value *yaml.Node
	after string
	marks []int
}

func (a addition) entry() entry { return entry{String(a.key).node, a.value} }

// indexOfKey is the position of the last key called name that mapping has written, or -1.
func indexOfKey(mapping *yaml.Node, name string) int {
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if resolve(mapping.Content[i]).Value == name {
			return i
		}
	}
	return -1
}

func (w *writer) addKeys(mapping *yaml.Node, additions []addition) {
	if len(additions) == 0 {
		return
	}
	isLonePair := isFlow(mapping) && !w.hasBrackets(mapping)
	if isLonePair {
		w.insert(w.start(mapping), "{", additions[0].marks)
	}
	for i, a := range additions {
		if len(mapping.Content) == 0 {
			w.addToEmpty(mapping, a.entry(), i, a.marks)
		} else {
			w.addKey(mapping, a)
		}
	}
	if isLonePair {
		w.insertAfter(nil, mapping, "}", additions[0].marks)
	}
}

func (w *writer) addKey(mapping *yaml.Node, a addition) {
	// A merge key would override what is written before it.
	lastMerge := indexOfKey(mapping, "<<")
	index := lastMerge
	if a.after != "" {
		index = max(index, indexOfKey(mapping, a.after))
	}
	key, value := mapping.Content[max(index, 0)], mapping.Content[max(index, 0)+1]
	goesAfter := index >= 0 && (index == lastMerge || !isBlockScalar(lastLeaf(value)))
	switch {
	case isFlow(mapping) && goesAfter:
		style, separator := w.flowLayout(key, true)
		w.insertAfter(key, value, separator+style.entry(a.entry()), a.marks)
	case isFlow(mapping):
		style, separator := w.flowLayout(key, true)
		w.insert(w.start(key), style.entry(a.entry())+separator, a.marks)
	case goesAfter:
		w.linesAfter(key, value, w.blockIndent(mapping), blockLines(a.entry()), a.marks)
	default:
		w.linesBefore(w.entryStart(key), w.blockIndent(mapping), blockLines(a.entry()), a.marks)
	}
}

// appendItem adds the item that is number added among the new ones of list.
func (w *writer) appendItem(list, item *yaml.Node, added int, marks []int) {
	if len(list.Content) == 0 {
		w.addToEmpty(list, entry{value: item}, added, marks)
		return
	}
	_, last := lastEntry(list)
	if isFlow(list) {
		style, separator := w.flowLayout(last, false)
		w.insertAfter(nil, last, separator+style.value(item), marks)
		return
	}
	firstDash, _ := w.body(list)
	w.linesAfter(nil, last, w.column(firstDash), blockLines(entry{value: item}), marks)
}

// insertAfter is for a value in brackets. In [a: ] what came right after the colon would become part of the key.
func (w *writer) insertAfter(key, value *yaml.Node, text string, marks []int) {
	end := w.end(key, value)
	isAtColon := isUnwritten(lastLeaf(value)) && w.text[end-1] == ':'
	if isAtColon && !slices.ContainsFunc(w.splices, func(s Splice) bool { return s.Start == end }) {
		text = " " + text
	}
	w.insert(end, text, marks)
}

func (w *writer) addToEmpty(collection *yaml.Node, e entry, added int, marks []int) {
	open, _ := w.body(collection)
	text := flowStyle{quoted: w.json}.entry(e)
	if added > 0 {
		text = ", " + text
	}
	w.insert(open+1, text, marks)
}

// flowLayout is the style of a neighbouring key or item, and what separates it from a new one.
func (w *writer) flowLayout(neighbour *yaml.Node, isKey bool) (style flowStyle, separator string) {
	style.quoted = w.json || isKey && neighbour.Style&yaml.DoubleQuotedStyle != 0
	style.compact = w.isCompact()
	if indent, ok := w.indentBefore(w.start(neighbour)); ok {
		return style, "," + w.eol + indent
	}
	return style, style.punctuation(",")
}

// entryStart is where the entry of a block mapping starts: at its key, or at the ? before it.
func (w *writer) entryStart(key *yaml.Node) int {
	start := w.start(key)
	if before := bytes.TrimRight(w.text[:start], " "); len(before) < start && bytes.HasSuffix(before, []byte("?")) {
		return len(before) - 1
	}
	return start
}

func (w *writer) blockIndent(mapping *yaml.Node) int {
	return w.column(w.entryStart(mapping.Content[0]))
}

// column counts what stands before a block entry on its line: only spaces and indicators can.
func (w *writer) column(offset int) int {
	return offset - len(bytes.TrimRight(w.text[:offset], " -?:"))
}

func (w *writer) linesBefore(start, indent int, lines []string, marks []int) {
	margin := strings.Repeat(" ", indent)
	text := strings.Join(lines, w.eol+margin)
	if _, firstOnLine := w.indentBefore(start); firstOnLine {
		w.insert(start-indent, margin+text+w.eol, marks)
	} else {
		w.insert(start, text+w.eol+margin, marks)
	}
}

// linesAfter adds lines below a value, past any comment on its last line.
func (w *writer) linesAfter(key, value *yaml.Node, indent int, lines []string, marks []int) {
	margin := strings.Repeat(" ", indent)
	text := margin + strings.Join(lines, w.eol+margin)
	at := nextBreak(w.text, w.end(key, value))
	if isBlockScalar(lastLeaf(value)) {
		at = w.breakAfterBlankLines(at)
	}
	if at == len(w.text) {
		w.insert(at, w.eol+text, marks)
		return
	}
	w.insert(at+breakLength(w.text, at), text+w.eol, marks)
}

// breakAfterBlankLines moves from a line's break past the blank lines below, which may be part of a block scalar.
// The text's last line counts even without a break, as kubectl gives it one.
func (w *writer) breakAfterBlankLines(at int) int {
	for at < len(w.text) {
		start := at + breakLength(w.text, at)
		end := nextBreak(w.text, start)
		if start == len(w.text) || skipBlank(w.text, start) < end {
			break
		}
		at = end
	}
	return at
}
