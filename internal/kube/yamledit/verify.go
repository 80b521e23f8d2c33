package yamledit

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"

	kubeyaml "go.yaml.in/yaml/v2"
	yaml "go.yaml.in/yaml/v3"
)

// verify reads the spliced text with the parser that Kubernetes uses, which is
// not the one that found the spans, and compares it with the intended value.
func (t *Tree) verify(splices []Splice) error {
	done := 0
	for _, s := range splices {
		if s.Start < done || s.End < s.Start || s.End > len(t.text) {
			return t.unsafeEdit()
		}
		done = s.End
	}
	text := withFinalBreak(Apply(t.text, splices))
	var got any
	var err error
	if t.json {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		err = decoder.Decode(&got)
	} else {
		err = kubeyaml.Unmarshal(text, &got)
	}
	want := applied(t.root, t.edits)
	if t.doc.isItem && !t.json {
		want = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{want}}
	}
	if err != nil || !readsAs(want, got) {
		return t.unsafeEdit()
	}
	return nil
}

func (t *Tree) unsafeEdit() error {
	message := "the document cannot be edited in place without changing something else"
	if anchors := anchorNames(t.root, nil); len(anchors) > 0 {
		message += "; write out the uses of its anchors: " + strings.Join(anchors, ", ")
	}
	return &Error{Line: t.doc.Line, Message: message}
}

func anchorNames(n *yaml.Node, names []string) []string {
	if n.Kind == yaml.AliasNode && !slices.Contains(names, "&"+n.Value) {
		return append(names, "&"+n.Value)
	}
	for _, child := range n.Content {
		names = anchorNames(child, names)
	}
	return names
}

func readsAs(want *yaml.Node, got any) bool {
	want = resolve(want)
	switch got := got.(type) {
	case map[any]any:
		return mapReadsAs(want, len(got), func(key *yaml.Node) (value any, ok bool) {
			// A string that is only looked up is not copied to the heap.
			if isSurelyString(key) {
				value, ok = got[key.Value]
			} else {
				value, ok = got[scalarData(key)]
			}
			return value, ok
		})
	case map[string]any:
		return mapReadsAs(want, len(got), func(key *yaml.Node) (value any, ok bool) {
			value, ok = got[key.Value]
			return value, ok
		})
	case []any:
		return want.Kind == yaml.SequenceNode && slices.EqualFunc(want.Content, got, readsAs)
	}
	if want.Kind != yaml.ScalarNode {
		return false
	}
	switch got := got.(type) {
	case json.Number:
		return want.Style == 0 && want.Value == string(got)
	case string:
		if isSurelyString(want) {
			return want.Value == got
		}
	case float64:
		if number, ok := scalarData(want).(float64); ok && math.IsNaN(number) {
			return math.IsNaN(got)
		}
	}
	return scalarData(want) == got
}

func mapReadsAs(want *yaml.Node, size int, got func(key *yaml.Node) (any, bool)) bool {
	if want.Kind != yaml.MappingNode {
		return false
	}
	// Most mappings are small enough for their entries to stay on the stack.
	var room [16]entry
	fields := entriesIn(room[:0], want)
	for _, e := range fields {
		value, ok := got(resolve(e.key))
		if !ok || !readsAs(e.value, value) {
			return false
		}
	}
	return len(fields) == size
}
