package kiofilter

import "sigs.k8s.io/kustomize/kyaml/yaml"

// textOf writes a node so that it stands alone. The items of a ResourceList may
// use each other's anchors; the first such use gets the anchor and its value.
func textOf(node *yaml.RNode) (string, error) {
	if node.IsNil() {
		return "null\n", nil
	}
	alone, _ := standAlone(node.Document(), map[*yaml.Node]bool{})
	return yaml.String(alone)
}

// usesForeignAnchor reports a node that would follow another node's edits.
func usesForeignAnchor(node *yaml.RNode) bool {
	if node.IsNil() {
		return false
	}
	_, found := standAlone(node.Document(), map[*yaml.Node]bool{})
	return found
}

// standAlone returns a copy of n, and whether that has taken in an anchor from outside.
func standAlone(n *yaml.Node, defined map[*yaml.Node]bool) (alone *yaml.Node, hasTakenIn bool) {
	if n.Kind == yaml.AliasNode && n.Alias != nil && !defined[n.Alias] {
		n, hasTakenIn = n.Alias, true
	}
	if n.Anchor != "" {
		defined[n] = true
	}
	alone = new(*n)
	alone.Content = make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		var found bool
		alone.Content[i], found = standAlone(child, defined)
		hasTakenIn = hasTakenIn || found
	}
	// kyaml would write the tag of a merge key out.
	if alone.Tag == "!!merge" {
		alone.Tag = ""
	}
	return alone, hasTakenIn
}
