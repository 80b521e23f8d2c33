package streams

import (
	"bytes"
	"slices"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Objects parses the documents that hold one of the words and are no CRD, and returns their objects.
func (in *Input) Objects(namespace string, words ...string) []*manifest.Object {
	return in.objectsIf(namespace, func(doc *yamledit.Document) bool {
		mentions := func(word string) bool { return bytes.Contains(doc.Text, []byte(word)) }
		return slices.ContainsFunc(words, mentions) && manifest.CRDIdentity(*doc) == nil
	})
}

// AllObjects parses every document.
func (in *Input) AllObjects(namespace string) []*manifest.Object {
	return in.objectsIf(namespace, func(*yamledit.Document) bool { return true })
}

// objectsIf passes over what does not parse, which a run of the policy reports.
func (in *Input) objectsIf(namespace string, isWanted func(*yamledit.Document) bool) (objects []*manifest.Object) {
	for i := range in.Documents {
		doc := &in.Documents[i]
		if in.Faults != nil || !isWanted(doc) {
			continue
		}
		list := in.Lists[doc]
		if doc.CheckSize() == nil {
			if tree, err := yamledit.Parse(*doc); err == nil {
				objects = append(objects, manifest.Objects(*doc, tree.Root(), namespace)...)
			}
			continue
		}
		// Only a List can be this large without a fault, and its items then parse alone.
		for _, item := range list.Items {
			if tree, err := yamledit.Parse(item); err == nil {
				objects = append(objects, list.Objects(tree.Root(), namespace)...)
			}
		}
	}
	return objects
}
