package yamledit

import (
	"bytes"
	"encoding/json"

	yaml "go.yaml.in/yaml/v3"
)

// jsonReader builds nodes from JSON, some of which the YAML parser refuses:
// "\/", surrogate pairs and long keys. A node's Column is its byte offset.
type jsonReader struct {
	doc     Document
	decoder *json.Decoder
	// line is the line of the offset counted.
	line, counted int
}

func decodeJSON(doc Document) (*yaml.Node, error) {
	r := jsonReader{doc: doc, decoder: json.NewDecoder(bytes.NewReader(doc.Text)), line: 1}
	r.decoder.UseNumber()
	return r.value(1)
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	text, start := r.doc.Text, int(r.decoder.InputOffset())
	for start < len(text) && (isBlank(text[start]) || text[start] == ',' || text[start] == ':') {
		start++
	}
	r.line += bytes.Count(text[r.counted:start], []byte{'\n'})
	r.counted = start
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line, Column: start}
	token, err := r.token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case string:
		n.Style, n.Value = yaml.DoubleQuotedStyle, token
	case json.Delim:
		n.Kind, n.Style = yaml.SequenceNode, yaml.FlowStyle
		if token == '{' {
			n.Kind = yaml.MappingNode
		}
		return n, r.children(n, depth)
	default:
		n.Value = string(text[start:r.decoder.InputOffset()])
	}
	return n, nil
}

func (r *jsonReader) children(parent *yaml.Node, depth int) error {
	if depth > MaxDepth {
		return tooDeep(r.doc.Line + r.line - 1)
	}
	for r.decoder.More() {
		child, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		parent.Content = append(parent.Content, child)
	}
	_, err := r.token()
	return err
}

func (r *jsonReader) token() (json.Token, error) {
	token, err := r.decoder.Token()
	if err != nil {
		return nil, &Error{Line: r.doc.Line + r.line - 1, Message: "invalid JSON"}
	}
	return token, nil
}
