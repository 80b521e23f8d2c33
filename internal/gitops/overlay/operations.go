package overlay

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// operation is one step of a JSON patch. Unlike a strategic merge, such a patch can test what it replaces.
type operation struct {
	op, from, path string
	// value is JSON data, or a postRenderer.
	value any
}

// postRenderer is the value of an entry in a HelmRelease's postRenderers.
type postRenderer []kustomize.Patch

// operations are those for one object. Their methods take nodes of the object as the patch will find it.
type operations struct {
	root *yamledit.Node
	// A probe fails unless the object is as the edits expect it.
	probes, edits []operation
	// copied holds the nodes whose values stand in the patch, or that it writes to.
	copied []*yamledit.Node
	// These two hold paths.
	probed, created map[string]bool
}

func newOperations(root *yamledit.Node) *operations {
	return &operations{root: root, probed: map[string]bool{}, created: map[string]bool{}}
}

// pointer spells the way from the object to n, as RFC 6901 does.
func (o *operations) pointer(n *yamledit.Node) string {
	switch {
	case n == o.root:
		return ""
	case n.Index() >= 0:
		return o.pointer(n.Parent()) + "/" + strconv.Itoa(n.Index())
	}
	return o.pointer(n.Parent()) + "/" + escapeKey(n.Key())
}

func escapeKey(key string) string { return strings.NewReplacer("~", "~0", "/", "~1").Replace(key) }

// diff adds the edits that do to target what the filter did to before. The filter removes nothing.
// target and before differ where the host changes the object after this patch.
func (o *operations) diff(target, before, after *yamledit.Node) {
	for _, field := range after.Fields() {
		o.diff(target.Get(field.Key()), before.Get(field.Key()), field)
	}
	for i, item := range after.Items() {
		if before.Item(i).Exists() {
			o.diff(target.Item(i), before.Item(i), item)
		} else {
			o.append(target, item.Data())
		}
	}
	if after.IsScalar() && after.Data() != before.Data() {
		o.set(target, after.Data())
	}
}

func (o *operations) set(n *yamledit.Node, value any) {
	o.test(n)
	o.create(n.Parent(), map[string]any{})
	op := "replace"
	if !n.Exists() {
		op = "add"
	}
	o.edits = append(o.edits, operation{op: op, path: o.pointer(n), value: value})
	o.copied = append(o.copied, n)
}

// append tests none of the list's items, since kustomize may still rewrite the names of Secrets among them.
func (o *operations) append(list *yamledit.Node, item any) {
	end := o.pointer(list) + "/-"
	if list.IsNull() {
		o.create(list, []any{})
	} else {
		o.testNamesAround(list)
		o.probe(operation{op: "add", path: end})
	}
	o.edits = append(o.edits, operation{op: "add", path: end, value: item})
	o.copied = append(o.copied, list)
}

// create makes n an empty map or list, unless it is there.
func (o *operations) create(n *yamledit.Node, empty any) {
	if path := o.pointer(n); n.IsNull() && !o.created[path] {
		o.created[path] = true
		o.test(n)
		o.create(n.Parent(), map[string]any{})
		o.edits = append(o.edits, operation{op: "add", path: path, value: empty})
	}
}

// test fails the patch unless n keeps its value, or stays absent.
func (o *operations) test(n *yamledit.Node) {
	for n.Parent().IsNull() {
		n = n.Parent()
	}
	o.testNamesAround(n)
	o.probe(operation{op: "test", path: o.pointer(n), value: n.Data()})
	o.copied = append(o.copied, n)
}

// testNamesAround keeps an index from meaning another item than it did.
func (o *operations) testNamesAround(n *yamledit.Node) {
	if n == o.root {
		return
	}
	o.testNamesAround(n.Parent())
	if name := n.Get("name"); n.Index() >= 0 && name.IsString() {
		o.probe(operation{op: "test", path: o.pointer(name), value: name.Text()})
	}
}

// testContainers fails the patch if the list gains, loses or renames a container.
func (o *operations) testContainers(list *yamledit.Node) {
	containers := list.Items()
	if len(containers) == 0 {
		o.test(list)
		return
	}
	for _, container := range containers {
		o.testNamesAround(container)
	}
	// No operation tests a list's length, but the index -1 shows an item that was appended.
	last := containers[len(containers)-1].Get("name")
	o.probe(operation{op: "test", path: o.pointer(list) + "/-1/name", value: last.Data()})
}

func (o *operations) probe(probe operation) {
	if !o.probed[probe.path] {
		o.probed[probe.path] = true
		o.probes = append(o.probes, probe)
	}
}

// withMessage returns the probes and then the edits. When an operation fails, kustomize shows only its path.
// So the probes run on a copy of the object, under a key that is the message.
func (o *operations) withMessage(message string) []operation {
	if o.probes == nil {
		return o.edits
	}
	under := "/" + escapeKey(message)
	copies := []operation{{op: "add", path: under, value: map[string]any{}}}
	var probes []operation
	for _, probe := range o.probes {
		top, _, _ := strings.Cut(probe.path[1:], "/")
		if !slices.ContainsFunc(copies, func(c operation) bool { return c.from == "/"+top }) {
			copies = append(copies, operation{op: "copy", from: "/" + top, path: under + "/" + top})
		}
		probe.path = under + probe.path
		probes = append(probes, probe)
	}
	return slices.Concat(copies, probes, []operation{{op: "remove", path: under}}, o.edits)
}
