package source

import (
	"bytes"
	"slices"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Objects parses the documents that hold one of the words, and returns their objects.
// It passes over what does not parse, which a run of the policy reports.
func (in *Input) Objects(namespace string, words ...string) (objects []*manifest.Object) {
	for i := range in.Documents {
		doc := &in.Documents[i]
		mentions := func(word string) bool { return bytes.Contains(doc.Text, []byte(word)) }
		if in.Faults != nil || !slices.ContainsFunc(words, mentions) || manifest.CRDIdentity(*doc) != nil {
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
