package yamledit

import (
	"strconv"

	yaml "go.yaml.in/yaml/v3"
)

// Value is something to write into a document.
type Value struct{ node *yaml.Node }

// Field is a key and value of a Map.
type Field struct {
	Key   string
	Value Value
}

// String is a value that every reader takes for a string, whatever it looks like.
func String(text string) Value {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if !canBePlain(text) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return Value{n}
}

// Int is an integer value.
func Int(number int) Value {
	return Value{&yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(number)}}
}

// Map is a mapping with its fields in the order given.
func Map(fields ...Field) Value {
	n := &yaml.Node{Kind: yaml.MappingNode}
	for _, f := range fields {
		n.Content = append(n.Content, String(f.Key).node, f.Value.node)
	}
	return Value{n}
}

// Text is the text of a scalar value.
func (v Value) Text() string { return v.node.Value }
