package yamledit

import (
	"bytes"
	"errors"
	"io"
	"slices"

	yaml "go.yaml.in/yaml/v3"
)

// Tree is a parsed document and the edits recorded against it.
type Tree struct {
	doc  Document
	root *yaml.Node
	source
	hasAliases, hasDuplicates bool
	hasMerges                 bool
	edits                     *edit
	unsettled                 []unsettledText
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
	if err == nil && doc.isItem && !doc.JSON {
		t.root, err = onlyItem(t.root, doc)
	}
	if err == nil {
		err = t.validate()
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// onlyItem takes the dash off an item of a List.
func onlyItem(list *yaml.Node, doc Document) (*yaml.Node, error) {
	if list == nil || list.Kind != yaml.SequenceNode || len(list.Content) != 1 {
		return nil, &Error{Line: doc.Line, Message: "invalid YAML: this is not one item of the List"}
	}
	return list.Content[0], nil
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
	decoder := yaml.NewDecoder(bytes.NewReader(withFinalBreak(text)))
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

// withFinalBreak ends the last line as kubectl does, which a block scalar there keeps.
func withFinalBreak(text []byte) []byte {
	if bytes.HasSuffix(text, []byte("\n")) {
		return text
	}
	return append(slices.Clip(text), '\n')
}
