package yamledit

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// Tree is a parsed document and the edits recorded against it.
type Tree struct {
	doc  Document
	root *yaml.Node
	source
	hasAliases, hasDuplicates bool
	edits                     *edit
	unsettled                 []unsettledText
	closeEnd                  bool
}

// Parse reads one document. Its errors are of type *Error.
func Parse(doc Document) (*Tree, error) {
	if err := doc.CheckSize(); err != nil {
		return nil, err
	}
	t := &Tree{doc: doc, source: source{text: doc.Text, json: doc.JSON}}
	var err error
	if doc.JSON {
		t.root, err = decodeJSON(doc)
	} else if t.root = decodeAroundLongLines(doc.Text); t.root == nil {
		if t.root, err = decodeYAML(doc.Text); err != nil {
			err = explain(doc, err)
		}
	}
	if err == nil {
		err = t.validate()
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// ParseFile reads a file that holds at most one value, in any encoding that
// ToUTF8 takes. An empty file gives a node that does not exist.
func ParseFile(data []byte) (*Node, error) {
	data, err := ToUTF8(data)
	if err == nil {
		err = CheckText(data)
	}
	if err != nil {
		return nil, err
	}
	root := (&Tree{doc: Document{Line: 1}}).Root()
	for _, doc := range Split(data) {
		tree, err := Parse(doc)
		switch {
		case err != nil:
			return nil, err
		case tree.Root().IsNull():
		case root.Exists():
			return nil, &Error{Line: doc.Line, Message: "a second document starts here, and the file may hold only one"}
		default:
			root = tree.Root()
		}
	}
	return root, nil
}

var errSecondDocument = errors.New("a second document starts without a --- line; lines must end in LF or CRLF")

func decodeYAML(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, next yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&next); err == nil {
		return nil, errSecondDocument
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return document.Content[0], nil
}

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
	if len(doc.Text) <= maxBisectBytes {
		line = firstFailingLine(doc.Text, cause)
	}
	text := doc.Text[lineOffset(doc.Text, line):]
	text = text[:lineEnd(text, 0)]
	switch {
	case strings.HasPrefix(message, "unknown anchor"):
		// An unquoted password that starts with * reads as an alias.
		if bytes.Contains(doc.Text, []byte("Secret")) {
			message = "unknown anchor referenced"
		}
		message += "; an alias cannot refer to another document, and a value that starts with * needs quotes"
	case hasPrefix(text, "<<<<<<<"), hasPrefix(text, "======="), hasPrefix(text, ">>>>>>>"):
		message = "an unresolved merge conflict"
	case hasPrefix(bytes.TrimLeft(text, " "), "\t"):
		message += "; indent with spaces, not tabs"
	}
	return &Error{Line: doc.Line + line - 1, Message: "invalid YAML: " + message}
}

// firstFailingLine finds the shortest run of lines that fails as the whole does.
// The parser's own line is that of the enclosing block, or is missing.
func firstFailingLine(text []byte, cause error) int {
	var ends []int
	for at := 0; at < len(text); {
		at = lineEnd(text, at)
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
		at = lineEnd(text, at)
	}
	return at
}
