package manifest

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// ResourceList is the kind that a KRM function reads and writes.
const ResourceList = "ResourceList"

// List is a document whose items can be read one by one.
type List struct {
	*yamledit.List
	inherited Object
}

// SplitList returns nil unless doc is certain to be a list, whatever its items are.
func SplitList(doc yamledit.Document) *List {
	parts, envelope := doc.SplitList()
	if parts == nil {
		return nil
	}
	o := newObject(envelope.Root(), Object{Template: Template(doc)})
	if o.Kind != "List" && (o.Name != "" || !strings.HasSuffix(o.Kind, "List")) {
		return nil
	}
	return &List{parts, o.inheritance("")}
}

// ItemKind is the kind of items that state none.
func (l *List) ItemKind() string { return l.inherited.Kind }

// Objects returns the objects in one of the list's items.
func (l *List) Objects(item *yamledit.Node, namespace string) []*Object {
	inherited := l.inherited
	inherited.Namespace = namespace
	return appendObjects(nil, item, inherited)
}
