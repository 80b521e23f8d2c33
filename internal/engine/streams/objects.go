package streams

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Objects parses the documents that hold one of the words and are no CRD, and returns their objects.
func (in *Input) Objects(namespace string, words ...string) []*manifest.Object {
	return in.ObjectsIf(namespace, func(doc *yamledit.Document) bool {
		mentions := func(word string) bool { return bytes.Contains(doc.Text, []byte(word)) }
		return slices.ContainsFunc(words, mentions) && manifest.CRDIdentity(*doc) == nil
	})
}

// OfKind returns the objects of one kind.
func (in *Input) OfKind(namespace, kind string) []*manifest.Object {
	return slices.DeleteFunc(in.Objects(namespace, kind), func(o *manifest.Object) bool { return o.Kind != kind })
}

// AllObjects parses every document.
func (in *Input) AllObjects(namespace string) []*manifest.Object {
	return in.ObjectsIf(namespace, func(*yamledit.Document) bool { return true })
}

// Without leaves out each document of which isDropped accepts every object. It asks from the last to the first.
func (in *Input) Without(namespace string, isDropped func(*manifest.Object) bool) Input {
	return in.WithoutDocuments(func(doc *yamledit.Document) bool {
		objects := []*manifest.Object{manifest.CRDIdentity(*doc)}
		if objects[0] == nil {
			objects = in.objectsOf(doc, namespace)
		}
		slices.Reverse(objects)
		return len(objects) > 0 && len(slices.DeleteFunc(objects, isDropped)) == 0
	})
}

// WithoutDocuments puts blank lines in place of some, so that the others keep their line numbers.
func (in *Input) WithoutDocuments(isDropped func(*yamledit.Document) bool) Input {
	var edited []Edited
	for i := range slices.Backward(in.Documents) {
		if doc := &in.Documents[i]; in.Faults == nil && isDropped(doc) {
			blank := yamledit.Splice{Text: strings.Repeat("\n", bytes.Count(doc.Text, []byte("\n")))}
			blank.Start, blank.End = doc.Offset, doc.Offset+len(doc.Text)
			edited = append(edited, Edited{Input: in, Splices: []yamledit.Splice{blank}})
		}
	}
	slices.Reverse(edited)
	return in.WithEdits(edited)
}

// ObjectsIf parses the documents that isWanted accepts.
func (in *Input) ObjectsIf(namespace string, isWanted func(*yamledit.Document) bool) (objects []*manifest.Object) {
	for i := range in.Documents {
		if doc := &in.Documents[i]; isWanted(doc) {
			objects = append(objects, in.objectsOf(doc, namespace)...)
		}
	}
	return objects
}

// objectsOf passes over what does not parse, which a run of the policy reports.
func (in *Input) objectsOf(doc *yamledit.Document, namespace string) (objects []*manifest.Object) {
	if in.Faults != nil {
		return nil
	}
	if doc.CheckSize() == nil {
		if tree, err := yamledit.Parse(*doc); err == nil {
			objects = manifest.Objects(*doc, tree.Root(), namespace)
		}
		return objects
	}
	// Only a List can be this large without a fault, and its items then parse alone.
	list := in.Lists[doc]
	for _, item := range list.Items {
		if tree, err := yamledit.Parse(item); err == nil {
			objects = append(objects, list.Objects(tree.Root(), namespace)...)
		}
	}
	return objects
}
