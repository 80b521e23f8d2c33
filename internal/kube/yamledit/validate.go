package yamledit

import (
	"fmt"

	yaml "go.yaml.in/yaml/v3"
)

// extent is a node's size with its aliases expanded.
type extent struct{ nodes, depth int }

// bytesPerNode makes a long string count as many nodes, so that repeating it is bounded too.
const bytesPerNode = 128

// validator refuses what Kubernetes cannot read and what is past a limit, so
// that no later walk has to guard against cycles or runaway aliases.
type validator struct {
	tree       *Tree
	anchors    map[*yaml.Node]extent
	aliasNodes int
}

func (t *Tree) validate() error {
	if t.root == nil {
		return nil
	}
	_, err := (&validator{tree: t}).measure(t.root, 0)
	return err
}

func tooDeep(line int) *Error {
	return &Error{
		Line: line, Limit: true, Message: fmt.Sprintf("the document is past the nesting limit of %d levels", MaxDepth),
	}
}

func (v *validator) measure(n *yaml.Node, depth int) (extent, error) {
	if n.Kind == yaml.AliasNode {
		return v.measureAlias(n, depth)
	}
	size := extent{nodes: 1 + len(n.Value)/bytesPerNode}
	if n.Kind != yaml.ScalarNode {
		if size.depth = 1; depth >= MaxDepth {
			return size, tooDeep(v.tree.lineOf(n))
		}
	}
	for _, child := range n.Content {
		inner, err := v.measure(child, depth+1)
		if err != nil {
			return size, err
		}
		size = extent{size.nodes + inner.nodes, max(size.depth, inner.depth+1)}
	}
	if n.Anchor != "" {
		if v.anchors == nil {
			v.anchors = map[*yaml.Node]extent{}
		}
		v.anchors[n] = size
	}
	if n.Kind == yaml.MappingNode {
		return size, v.checkKeys(n)
	}
	return size, nil
}

func (v *validator) measureAlias(n *yaml.Node, depth int) (extent, error) {
	v.tree.hasAliases = true
	size, closed := v.anchors[n.Alias]
	v.aliasNodes += size.nodes
	switch {
	case !closed:
		return size, v.fault(n, fmt.Sprintf("the alias *%s is inside its own anchor", n.Value))
	case depth+size.depth > MaxDepth:
		return size, tooDeep(v.tree.lineOf(n))
	case v.aliasNodes > MaxAliasNodes:
		return size, &Error{Line: v.tree.lineOf(n), Limit: true,
			Message: fmt.Sprintf("the document is past the alias expansion limit of %d nodes", MaxAliasNodes)}
	}
	return size, nil
}

func (v *validator) checkKeys(mapping *yaml.Node) error {
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		if resolve(key).Kind != yaml.ScalarNode {
			return v.fault(key, "a key is a map or a list; a {{ template }} was probably left unrendered")
		}
		if !isMerge(key) {
			if cause := whyParsersDisagree(resolve(key), resolve(mapping.Content[i+1])); cause != "" {
				return &Error{Line: v.tree.lineOf(key), Message: cause}
			}
			continue
		}
		v.tree.hasMerges = true
		for _, merged := range mergeSources(mapping.Content[i+1]) {
			if resolve(merged).Kind != yaml.MappingNode {
				return v.fault(key, "a merge key (<<) takes a map or a list of maps")
			}
		}
	}
	v.tree.hasDuplicates = v.tree.hasDuplicates || len(repeatedKeys(mapping)) > 0
	return nil
}

// whyParsersDisagree names a key, other than a plain merge key, that kubectl and kustomize may read differently.
func whyParsersDisagree(key, value *yaml.Node) string {
	switch {
	case key.Value == mergeKey && value.Kind != yaml.ScalarNode:
		return "a merge key (<<) is quoted, tagged or an alias, so some deployers merge its value and others do not; " +
			"write a plain <<"
	case key.Tag == "!!binary", key.Tag == mergeTag && key.Value != mergeKey:
		return "a key has the tag " + key.Tag + ", which hides the field that it sets; write the key as plain text"
	}
	return ""
}

func (v *validator) fault(n *yaml.Node, message string) error {
	return &Error{Line: v.tree.lineOf(n), Message: "invalid YAML: " + message}
}
