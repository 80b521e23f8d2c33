package manifest

import (
	"bytes"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// CRDs is what is needed of the CustomResourceDefinitions in a stream. It keeps none of the stream's text.
type CRDs struct {
	// Served holds each group/version and group/version/Kind that they add to a cluster.
	Served []string
	specs  []crdSpec
}

// crdSpec places the rest of a document, from its spec on.
type crdSpec struct{ start, end int }

// MayHoldCRD is false for a text that holds none.
func MayHoldCRD(text []byte) bool { return bytes.Contains(text, []byte(CRDKind)) }

// ReadCRDs passes over what does not parse, which a run of the policy reports.
func ReadCRDs(stream []byte) (found CRDs) {
	for _, document := range yamledit.Split(stream) {
		if !MayHoldCRD(document.Text) {
			continue
		}
		tree, err := yamledit.Parse(document)
		if err != nil || tree.Root().TextOf("kind") != CRDKind {
			continue
		}
		spec := tree.Root().Get("spec")
		for _, version := range spec.Get("versions").Items() {
			if name := spec.TextOf("group") + "/" + version.TextOf("name"); version.Get("served").Data() == true {
				found.Served = append(found.Served, name, name+"/"+spec.Get("names").TextOf("kind"))
			}
		}
		// A spec in which a later step would find a fault must stay.
		if head, _ := document.Before("spec", "status"); CRDIdentity(document) != nil && !tree.HasMergeKeys() &&
			tree.Root().Duplicates() == nil && yamledit.CheckText(document.Text) == nil {
			start := document.Offset + len(head.Text)
			found.specs = append(found.specs, crdSpec{start, document.Offset + len(document.Text)})
		}
	}
	return found
}

// Outlined returns the stream that they were read from, with blank lines in place of each spec.
// That is all that a policy which cannot read CRDs needs, and often a fiftieth of the size.
func (c CRDs) Outlined(stream []byte) []byte {
	if c.specs == nil {
		return stream
	}
	var outlined []byte
	done := 0
	for _, spec := range c.specs {
		lines := bytes.Count(stream[spec.start:spec.end], []byte("\n"))
		outlined = append(append(outlined, stream[done:spec.start]...), "spec: {}"+strings.Repeat("\n", lines)...)
		done = spec.end
	}
	return append(outlined, stream[done:]...)
}
