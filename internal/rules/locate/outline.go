package locate

import (
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
)

// Outline is the fields of an object that say which images it has. A field may be listed twice.
type Outline struct {
	// Values hold a reference, a part of one, its pull policy or its version.
	Values []*yamledit.Node
	// ContainerLists has those of each pod, also where they are absent.
	ContainerLists []*yamledit.Node
}

// OutlineOf records nothing.
func OutlineOf(o *manifest.Object, p *policy.Policy) (outline Outline) {
	r := object.Unlogged(manifest.SelectorTarget{Object: o}, p)
	f := finder{Context: r, taken: map[string]takenBytes{}}
	f.findAll()
	for i := range f.fields {
		field := &f.fields[i]
		if field.Suspicion != nil {
			continue
		}
		outline.Values = append(outline.Values, field.Nodes()...)
		if field.PullPolicy != nil && field.PullPolicy.IsPresent() {
			outline.Values = append(outline.Values, field.PullPolicy.Node)
		}
		if field.Version != nil {
			outline.Values = append(outline.Values, field.Version)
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
