package locate

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
)

// Outline says where an object's images stand. Its nodes need not exist.
type Outline struct {
	// ContainerLists are the places where a new container could appear.
	ContainerLists []*yamledit.Node
	// Spread holds the fields of each image that stands in several, such as a repository, a tag and a digest.
	Spread [][]*yamledit.Node
}

// OutlineOf records nothing.
func OutlineOf(o *manifest.Object, p *policy.Policy) (outline Outline) {
	f := finder{Context: object.Unlogged(manifest.SelectorTarget{Object: o}, p), taken: map[string]takenBytes{}}
	f.findAll()
	for i := range f.fields {
		field := &f.fields[i]
		nodes := []*yamledit.Node{field.Node, field.Version}
		if field.group != nil {
			for _, slot := range field.group.slots[:policy.PullPolicyPart] {
				if slot != nil {
					nodes = append(nodes, slot.Node)
				}
			}
		}
		if nodes = slices.DeleteFunc(nodes, func(n *yamledit.Node) bool { return n == nil }); len(nodes) > 1 {
			outline.Spread = append(outline.Spread, nodes)
		}
	}
	for _, c := range f.containers {
		switch {
		case c.pod != nil:
			outline.ContainerLists = append(outline.ContainerLists,
				c.pod.spec.Get("initContainers"), c.pod.spec.Get("containers"))
		case c.node.Index() >= 0:
			outline.ContainerLists = append(outline.ContainerLists, c.node.Parent())
		}
	}
	return outline
}
