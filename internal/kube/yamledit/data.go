package yamledit

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	kubeyaml "go.yaml.in/yaml/v2"
	yaml "go.yaml.in/yaml/v3"
)

// Data returns n as the JSON value that Kubernetes would read: a map[string]any,
// []any, string, bool, int, float64 or nil.
func (n *Node) Data() any { return data(n.value) }

// KustomizedData returns n as Data would after a kustomize build, which reads YAML 1.2: off and y are strings.
func (n *Node) KustomizedData() any {
	var value any
	if n.value == nil || n.value.Decode(&value) != nil {
		return n.Data()
	}
	// kustomize takes no key that is a number, so such a file reaches the cluster in another way.
	if _, err := json.Marshal(value); err != nil {
		return n.Data()
	}
	return value
}

func data(n *yaml.Node) any {
	switch n = resolve(n); {
	case n == nil:
		return nil
	case n.Kind == yaml.ScalarNode:
		return scalarData(n)
	}
	return collection(n, data)
}

// collection builds a mapping or a sequence, with read for its values.
func collection(n *yaml.Node, read func(*yaml.Node) any) any {
	if n.Kind == yaml.MappingNode {
		fields := map[string]any{}
		for _, e := range entries(n) {
			fields[fmt.Sprint(scalarData(resolve(e.key)))] = read(e.value)
		}
		return fields
	}
	items := make([]any, len(n.Content))
	for i, item := range n.Content {
		items[i] = read(item)
	}
	return items
}

func isNull(n *yaml.Node) bool {
	return n == nil || n.Kind == yaml.ScalarNode && !isSurelyString(n) && scalarData(n) == nil
}

func isString(n *yaml.Node) bool {
	if isSurelyString(n) {
		return true
	}
	_, ok := scalarData(n).(string)
	return ok
}

// isSurelyString settles most scalars without the cost of scalarData.
func isSurelyString(n *yaml.Node) bool {
	if n.Style&yaml.TaggedStyle != 0 {
		return n.Tag == "!!str"
	}
	if n.Style != 0 {
		return true
	}
	_, isWord := word(n.Value)
	return !isWord && !mayBeNumber(n.Value)
}

// scalarData types a scalar by the rules of YAML 1.1, which Kubernetes follows.
func scalarData(n *yaml.Node) any {
	if isSurelyString(n) {
		return n.Value
	}
	written := n.Value
	if n.Style&yaml.TaggedStyle != 0 {
		written = tagged(n)
	} else if value, ok := word(written); ok {
		return value
	} else if number, err := strconv.Atoi(written); err == nil && (written == "0" || written[0] > '0') {
		return number
	}
	var value any
	if kubeyaml.Unmarshal([]byte(written), &value) != nil {
		return n.Value
	}
	return value
}

func word(plain string) (value any, ok bool) {
	switch plain {
	case "", "~", "null", "Null", "NULL":
		return nil, true
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true, true
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false, true
	}
	return nil, false
}

func mayBeNumber(plain string) bool {
	if plain == "" || strings.IndexByte("+-.0123456789", plain[0]) < 0 {
		return false
	}
	if rest := strings.TrimLeft(plain, "+-"); strings.EqualFold(rest, ".inf") || strings.EqualFold(rest, ".nan") {
		return true
	}
	return strings.Count(plain, ".") < 2 && strings.ContainsAny(plain, "0123456789") &&
		strings.Trim(plain, "0123456789abcdefABCDEFxXoO_+-.") == ""
}

// SharedData reads nodes of one tree as data in which the uses of an anchor share
// their value. The data must not be changed.
type SharedData struct {
	// Values counts the fields and items made so far.
	Values   int
	anchored map[*yaml.Node]any
}

// WithoutNulls returns n as JSON data, less the fields that are null.
func (s *SharedData) WithoutNulls(n *Node) any { return s.read(n.value) }

func (s *SharedData) read(n *yaml.Node) any {
	n = resolve(n)
	if n == nil || n.Anchor == "" {
		return s.build(n)
	}
	value, known := s.anchored[n]
	if !known {
		value = s.build(n)
		if s.anchored == nil {
			s.anchored = map[*yaml.Node]any{}
		}
		s.anchored[n] = value
	}
	return value
}

func (s *SharedData) build(n *yaml.Node) any {
	if n == nil || n.Kind == yaml.ScalarNode {
		return data(n)
	}
	fields := collection(n, s.read)
	switch fields := fields.(type) {
	case map[string]any:
		maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
		s.Values += len(fields)
	case []any:
		s.Values += len(fields)
	}
	return fields
}
