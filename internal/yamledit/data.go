package yamledit

import (
	"fmt"
	"strconv"
	"strings"

	kubeyaml "go.yaml.in/yaml/v2"
	yaml "go.yaml.in/yaml/v3"
)

// Data returns n as the JSON value that Kubernetes would read: a map[string]any,
// []any, string, bool, int, float64 or nil.
func (n *Node) Data() any { return data(n.value) }

func data(n *yaml.Node) any {
	switch n = resolve(n); {
	case n == nil:
		return nil
	case n.Kind == yaml.MappingNode:
		fields := map[string]any{}
		for _, e := range entries(n) {
			fields[fmt.Sprint(scalarData(resolve(e.key)))] = data(e.value)
		}
		return fields
	case n.Kind == yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = data(item)
		}
		return items
	}
	return scalarData(n)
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
