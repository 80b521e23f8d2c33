package yamledit

import (
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// scalar rewrites n in the style it has, where the new value allows.
func (w *writer) scalar(key, n *yaml.Node, e *edit) {
	value, marks := applied(n, e), e.allMarks()
	becomesString := value.Kind == yaml.ScalarNode && isString(value)
	start, tag := w.body(n)
	isRetagged := n.Style&yaml.TaggedStyle != 0 && (n.Tag != "!!str" || !becomesString)
	if isRetagged {
		w.put(tag, "", marks)
	}
	text := flowStyle{quoted: w.json || n.Style&yaml.DoubleQuotedStyle != 0}.value(value)
	switch {
	case isUnwritten(n):
		at, hasColon := w.valueStart(key, n)
		if text = " " + text; !hasColon {
			text = ":" + text
		}
		w.insert(at, text, marks)
	case e.ranges != nil && !isRetagged &&
		(n.Style&^yaml.TaggedStyle != 0 || strings.ContainsFunc(n.Value, isSpaceRune)):
		w.replaceRanges(n, e)
	case isBlockScalar(n):
		w.blockScalar(n, value, text, marks)
	case n.Style&yaml.SingleQuotedStyle != 0 && becomesString && !strings.Contains(doubleQuoted(value.Value), `\`):
		w.put(Span{start, w.scalarEnd(n)}, "'"+strings.ReplaceAll(value.Value, "'", "''")+"'", marks)
	case n.Style == 0 && e.ranges != nil && isString(&yaml.Node{Value: value.Value}) && e.ranges[0].start > 0:
		w.replaceRanges(n, e)
	default:
		end := w.scalarEnd(n)
		// In {"a":"b"} the quotes are what sets the value apart.
		if start > 0 && w.text[start-1] == ':' && !w.json && value.Kind == yaml.ScalarNode {
			text = flowStyle{quoted: true}.value(value)
		}
		w.put(Span{start, end}, text, marks)
	}
}

// replaceRanges changes parts of a string and leaves its layout and escapes.
func (w *writer) replaceRanges(n *yaml.Node, e *edit) {
	ranges, start := e.ranges, 0
	for inValue, written := range w.visible(n) {
		if inValue.Start == ranges[0].start {
			start = written.Start
		}
		if inValue.End == ranges[0].end {
			w.put(Span{start, written.End}, ranges[0].text, []int{ranges[0].mark})
			if ranges = ranges[1:]; len(ranges) == 0 {
				return
			}
		}
	}
}

func (w *writer) blockScalar(n, value *yaml.Node, inline string, marks []int) {
	header, end := w.blockHeader(n), w.scalarEnd(n)
	isOneWord := value.Value != "" && isString(value) && !strings.Contains(doubleQuoted(value.Value), `\`) &&
		!strings.Contains(value.Value, " ")
	if isOneWord && n.Value != "" && !isBlank(n.Value[0]) {
		first := skipBlank(w.text, nextBreak(w.text, header.End))
		w.stripFinalBreak(n, marks)
		w.put(Span{first, nextBreak(w.text, end)}, value.Value, marks)
		return
	}
	// The value moves up to the header's line, where a comment may follow.
	// One that is glued to the header would join a plain value.
	if hasPrefix(w.text[header.End:], "#") && !strings.HasSuffix(inline, `"`) {
		inline += " "
	}
	w.put(header, inline, marks)
	if content := nextBreak(w.text, header.End); content < end {
		w.put(Span{content, nextBreak(w.text, end)}, "", marks)
	}
}

func skipBlank(text []byte, at int) int {
	for at < len(text) && isBlank(text[at]) {
		at++
	}
	return at
}

// stripFinalBreak makes a block scalar's value end without a line break.
func (w *writer) stripFinalBreak(n *yaml.Node, marks []int) {
	header := w.blockHeader(n)
	if old := string(w.text[header.Start:header.End]); !strings.Contains(old, "-") {
		w.put(header, strings.ReplaceAll(old, "+", "")+"-", marks)
	}
}

func lastLeaf(n *yaml.Node) *yaml.Node {
	for len(n.Content) > 0 {
		n = n.Content[len(n.Content)-1]
	}
	return n
}
