package yamledit

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// maxBisectBytes keeps the search for a fault's line, which parses repeatedly, quick.
const maxBisectBytes = 1 << 20

// explain turns the parser's error into one with the true line and a likely cause.
func explain(doc Document, cause error) *Error {
	parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`).FindStringSubmatch(cause.Error())
	line, _ := strconv.Atoi(parts[1])
	line, message := max(line, 1), parts[2]
	if strings.Contains(message, "exceeded max depth") {
		return tooDeep(doc.Line + line - 1)
	}
	if jsonLine, ok := jsonFaultLine(doc); ok {
		line = jsonLine
	} else if len(doc.Text) <= maxBisectBytes {
		line = firstFailingLine(doc.Text, cause)
	}
	text := doc.Text[lineOffset(doc.Text, line):]
	text = text[:LineEnd(text, 0)]
	// Some faults show only a line or two after their cause.
	nearby := doc.Text[lineOffset(doc.Text, line-2) : lineOffset(doc.Text, line)+len(text)]
	switch {
	case strings.HasPrefix(message, "unknown anchor"):
		// An unquoted password that starts with * reads as an alias.
		message = "unknown anchor referenced; an alias cannot refer to another document, " +
			"and a value that starts with * needs quotes"
	case hasPrefix(text, "<<<<<<<"), hasPrefix(text, "======="), hasPrefix(text, ">>>>>>>"):
		message = "an unresolved merge conflict"
	case hasPrefix(bytes.TrimLeft(text, " "), "\t"):
		message += "; indent with spaces, not tabs"
	case hasPrefix(text, "```"):
		message += "; remove the Markdown code fence"
	case bytes.Contains(nearby, []byte("\u00a0")):
		message += "; this line or one just before has a no-break space, as text copied from a web page may"
	case regexp.MustCompile(`(?m)^\s*//`).Match(nearby):
		message += "; a comment starts with #, not //"
	}
	return &Error{
		Line: doc.Line + line - 1, Message: "invalid YAML: " + message,
		StrayStar: strings.Contains(parts[2], "alphabetic or numeric"),
	}
}

// jsonFaultLine places the fault in a document that was meant to be JSON. There
// every shorter run of lines fails too, for want of its closing brace.
func jsonFaultLine(doc Document) (line int, ok bool) {
	value := doc.Text[len(doc.Head):]
	if !hasPrefix(value, "{") || !hasPrefix(value[skipBlank(value, 1):], `"`) {
		return 0, false
	}
	fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(value, &struct{}{}))
	if !ok {
		return 0, false
	}
	return lineAt(doc.Text, len(doc.Head)+max(int(fault.Offset)-1, 0)), true
}

// firstFailingLine finds the shortest run of lines that fails as the whole does.
// The parser's own line is that of the enclosing block, or is missing.
func firstFailingLine(text []byte, cause error) int {
	var ends []int
	for at := 0; at < len(text); {
		at = LineEnd(text, at)
		ends = append(ends, at)
	}
	return 1 + sort.Search(len(ends)-1, func(i int) bool {
		_, err := decodeYAML(text[:ends[i]])
		return err != nil && err.Error() == cause.Error()
	})
}

func lineOffset(text []byte, line int) int {
	at := 0
	for ; line > 1; line-- {
		at = LineEnd(text, at)
	}
	return at
}
