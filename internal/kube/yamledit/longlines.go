package yamledit

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"

	yaml "go.yaml.in/yaml/v3"
)

const (
	minLongLine = 512
	standIn     = "pinfloat-long-line-"
)

// decodeAroundLongLines is a fast path for embedded files on one line, such as
// dashboards, which the parser reads a byte at a time. It parses the text with
// each such line swapped for a stand-in, then puts them back. It returns nil
// unless the parser confirms that every one opened a literal block scalar.
func decodeAroundLongLines(text []byte) *yaml.Node {
	shortened, lines := swapLongLines(text)
	if lines == nil {
		return nil
	}
	root, err := decodeYAML(shortened)
	if err != nil || root == nil || len(restoreLongLines(root, lines)) > 0 {
		return nil
	}
	return root
}

// longLine is a line that was swapped, and the text that stands in for it.
type longLine struct{ standIn, text string }

func swapLongLines(text []byte) (shortened []byte, lines []longLine) {
	if len(text) < minLongLine {
		return nil, nil
	}
	done := 0
	for previous, at, next := 0, 0, 0; at < len(text); previous, at = at, next {
		if next = LineEnd(text, at); next-at < minLongLine ||
			!bytes.HasSuffix(bytes.TrimRight(text[previous:at], "-+\r\n"), []byte(" |")) {
			continue
		}
		line := bytes.TrimRight(text[at:next], "\r\n")
		content := bytes.TrimLeft(line, " ")
		if len(content) < minLongLine || !isPrintable(content) {
			continue
		}
		long := longLine{standIn + strconv.Itoa(len(lines)) + ".", string(content)}
		shortened = append(append(shortened, text[done:at+len(line)-len(content)]...), long.standIn...)
		lines, done = append(lines, long), at+len(line)
	}
	if lines == nil || bytes.Contains(text, []byte(standIn)) {
		return nil, nil
	}
	return append(shortened, text[done:]...), lines
}

// isPrintable excludes all that the parser would refuse or take for a line break.
func isPrintable(text []byte) bool {
	for i, c := range text {
		if c < ' ' || c > '~' {
			return !bytes.ContainsFunc(text[i:],
				func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar })
		}
	}
	return true
}

// restoreLongLines returns the lines that it found no place for.
func restoreLongLines(n *yaml.Node, lines []longLine) []longLine {
	if len(lines) > 0 && n.Style == yaml.LiteralStyle {
		if rest, ok := strings.CutPrefix(n.Value, lines[0].standIn); ok {
			n.Value, lines = lines[0].text+rest, lines[1:]
		}
	}
	for _, child := range n.Content {
		lines = restoreLongLines(child, lines)
	}
	return lines
}
