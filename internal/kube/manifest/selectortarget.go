package manifest

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// SelectorTarget is an object with all that a selector can ask of it.
type SelectorTarget struct {
	*Object
	Former FormerName
	// Containers lets a selector's container key choose whole objects. It may be left empty where no selector does.
	Containers Containers
	// MayHaveMoreLabels lets a label that the object lacks match, where its pod's labels stand in for its own.
	MayHaveMoreLabels bool
}

// FormerName is what a Job was called before an earlier run added a hash. Selectors match it too.
type FormerName struct {
	Text string
	// Start is what is left of the name, if that run had to cut it.
	Start string
}

// Containers is the containers of one object. Its zero value is empty.
type Containers struct {
	Names  []string
	byPath map[string]string
}

// Add lists the container at n.
func (c *Containers) Add(n *yamledit.Node, name string) {
	if c.byPath == nil {
		c.byPath = map[string]string{}
	}
	c.byPath[n.PathFrom(nil)] = name
	c.Names = append(c.Names, name)
}

// Of names the container that n lies in, if any.
func (c *Containers) Of(n *yamledit.Node) string {
	for ; n != nil && c.byPath != nil; n = n.Parent() {
		if name, ok := c.byPath[n.PathFrom(nil)]; ok {
			return name
		}
	}
	return ""
}

// ContainerAround names the container that n lies in by the look of its path, for a report.
func ContainerAround(n *yamledit.Node) string {
	for ; n.Parent() != nil; n = n.Parent() {
		if list := n.Parent(); list.IsList() && strings.HasSuffix(strings.ToLower(list.Key()), "containers") {
			return n.TextOf("name")
		}
	}
	return ""
}
