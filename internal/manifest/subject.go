package manifest

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/yamledit"
)

// Subject is an object with all that a selector can ask of it.
type Subject struct {
	*Object
	Former FormerName
	// Containers lets a selector's container key choose whole objects. It may be left empty where no selector does.
	Containers []Container
}

// FormerName is what a Job was called before an earlier run added a hash. Selectors match it too.
type FormerName struct {
	Text string
	// Start is what is left of the name, if that run had to cut it.
	Start string
}

// Container is a container of an object.
type Container struct {
	Node *yamledit.Node
	Name string
}

// ContainerNames lists the names of the subject's containers.
func (s *Subject) ContainerNames() []string {
	names := make([]string, len(s.Containers))
	for i, container := range s.Containers {
		names[i] = container.Name
	}
	return names
}

// ContainerOf names the one of Containers that n lies in, if any.
func (s *Subject) ContainerOf(n *yamledit.Node) string {
	for _, container := range s.Containers {
		if n.LiesIn(container.Node) {
			return container.Name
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
