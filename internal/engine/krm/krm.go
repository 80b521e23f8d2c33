// Package krm speaks the protocol of kustomize functions: a ResourceList in, the same out.
package krm

import (
	"bytes"
	"errors"

	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Detect reports whether inputs are one ResourceList, and returns its functionConfig.
func Detect(inputs []streams.Input) (isList bool, config *yamledit.Node) {
	if len(inputs) != 1 || len(inputs[0].Documents) != 1 {
		return false, nil
	}
	doc := &inputs[0].Documents[0]
	if list := inputs[0].Lists[doc]; list != nil {
		doc = &list.Envelope
	}
	if !bytes.Contains(doc.Text, []byte(manifest.ResourceList)) {
		return false, nil
	}
	// The pipeline reports a document that does not parse.
	tree, err := yamledit.Parse(*doc)
	if err != nil || tree.Root().Get("kind").Text() != manifest.ResourceList {
		return false, nil
	}
	return true, tree.Root().Get("functionConfig")
}

// AddResults returns the ResourceList with findings added to its results.
// itemsParseAlone says that the run has read it item by item, so that they need no second reading.
func AddResults(text []byte, findings []report.Finding, itemsParseAlone bool) ([]byte, error) {
	documents := yamledit.Split(text)
	if len(documents) != 1 {
		return nil, errors.New("the output is not one ResourceList")
	}
	doc := documents[0]
	list, tree := doc.SplitList()
	if list == nil || !itemsParseAlone {
		var err error
		list = nil
		tree, err = yamledit.Parse(doc)
		if err != nil {
			return nil, err
		}
	}
	for _, f := range findings {
		if err := tree.Root().Get("results").Append(result(f), 0); err != nil {
			return nil, err
		}
	}
	splices, err := tree.Splices()
	if list != nil {
		for i, splice := range splices {
			splices[i].Start = doc.Offset + list.InDocument(splice.Start-doc.Offset)
			splices[i].End = doc.Offset + list.InDocument(splice.End-doc.Offset)
		}
	}
	return yamledit.Apply(text, splices), err
}

// Message is a finding's text in results.
func Message(f report.Finding) string { return f.Message + " [" + f.Check + "]" }

// Severity is the protocol's word for a finding's.
func Severity(f report.Finding) string {
	return map[report.Severity]string{report.Error: "error", report.Warn: "warning", report.Note: "info"}[f.Severity]
}

func result(f report.Finding) yamledit.Value {
	text := func(key, value string) yamledit.Field { return yamledit.Field{Key: key, Value: yamledit.String(value)} }
	group := func(key string, fields ...yamledit.Field) yamledit.Field {
		return yamledit.Field{Key: key, Value: yamledit.Map(fields...)}
	}
	fields := []yamledit.Field{text("message", Message(f)), text("severity", Severity(f))}
	if f.Kind != "" {
		identity := []yamledit.Field{text("apiVersion", f.APIVersion), text("kind", f.Kind), text("name", f.Name)}
		if f.Namespace != "" {
			identity = append(identity, text("namespace", f.Namespace))
		}
		fields = append(fields, group("resourceRef", identity...))
	}
	if f.Path != "" {
		fields = append(fields, group("field", text("path", f.Path)))
	}
	return yamledit.Map(append(fields, group("tags", text("check", f.Check)))...)
}
