package overlay

import (
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// operation is one step of a JSON patch. Unlike a strategic merge, such a patch can test what it replaces.
type operation struct {
	op, path string
	// value is JSON data, or a block.
	value any
	// mayFail is set for one that a later change to the object can stop.
	mayFail bool
}

// operations are those for one object. Their methods take nodes of the object as the patch will find it.
type operations struct {
	root *yamledit.Node
	// isOutOfReach is set for an object that no patch will meet.
	isOutOfReach bool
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

func (o *operations) set(n *yamledit.Node, value any) {
	// A pull policy that appears later gets the same edit, so it is no reason to stop.
	if n.Exists() || n.Key() != "imagePullPolicy" {
		o.test(n)
	}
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
	o.create(list, []any{})
	o.testNamesAround(list)
	o.edits = append(o.edits, operation{op: "add", path: o.pointer(list) + "/-", value: item, mayFail: !list.IsNull()})
	o.copied = append(o.copied, list)
}

// appendEntries returns operations that add some to a list of a release's spec. The first call creates
// a list that is missing, after a test that it still is, so that it never erases one that the user adds.
func (o *operations) appendEntries(key string, entries []string) (all []operation) {
	list, path := o.root.Get("spec", key), "/spec/"+key
	if list.IsNull() && !o.created[path] && entries != nil {
		o.created[path] = true
		return []operation{
			{op: "test", path: path, mayFail: true},
			{op: "add", path: path, value: block(listText(entries))},
		}
	}
	for _, entry := range entries {
		value := block(indent(entry, "  "))
		all = append(all, operation{op: "add", path: path + "/-", value: value, mayFail: !list.IsNull()})
	}
	return all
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

// testContainers fails the patch if the list gains or loses a container.
func (o *operations) testContainers(list *yamledit.Node) {
	containers := list.Items()
	if len(containers) == 0 {
		o.test(list)
		return
	}
	// No operation tests a list's length, but the last name must be at its index, and at the index -1 too.
	last := containers[len(containers)-1]
	o.testNamesAround(last)
	o.probe(operation{op: "test", path: o.pointer(list) + "/-1/name", value: last.Get("name").Data()})
}

func (o *operations) probe(probe operation) {
	if !o.probed[probe.path] {
		o.probed[probe.path], probe.mayFail = true, true
		o.probes = append(o.probes, probe)
	}
}
