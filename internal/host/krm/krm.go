// Package krm speaks the protocol of kustomize functions: a ResourceList in, the same out.
package krm

import (
	"bytes"
	"errors"
	"strings"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/internal/pipeline"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const listKind = "ResourceList"

// Detect reports whether inputs are one ResourceList, and returns its
// functionConfig as a layer if that is a Policy.
func Detect(inputs []pipeline.Input) (isList bool, layers []policy.Layer) {
	if len(inputs) != 1 || len(inputs[0].Documents) != 1 || !bytes.Contains(inputs[0].Text, []byte(listKind)) {
		return false, nil
	}
	// The pipeline reports a document that does not parse.
	tree, err := yamledit.Parse(inputs[0].Documents[0])
	if err != nil || tree.Root().Get("kind").Text() != listKind {
		return false, nil
	}
	config := tree.Root().Get("functionConfig")
	// A misspelt kind or version must be an error, not a policy that is dropped.
	if config.Get("kind").Text() == "Policy" || strings.HasPrefix(config.Get("apiVersion").Text(), "pinfloat.") {
		layers = []policy.Layer{{Name: inputs[0].Name, Root: config}}
	}
	return true, layers
}

// AddResults returns the ResourceList with findings added to its results.
func AddResults(list []byte, findings []report.Finding) ([]byte, error) {
	documents := yamledit.Split(list)
	if len(documents) != 1 {
		return nil, errors.New("the output is not one ResourceList")
	}
	tree, err := yamledit.Parse(documents[0])
	if err != nil {
		return nil, err
	}
	for _, f := range findings {
		if err := tree.Root().Get("results").Append(result(f), 0); err != nil {
			return nil, err
		}
	}
	splices, err := tree.Splices()
	return yamledit.Apply(list, splices), err
}

func result(f report.Finding) yamledit.Value {
	text := func(key, value string) yamledit.Field { return yamledit.Field{Key: key, Value: yamledit.String(value)} }
	group := func(key string, fields ...yamledit.Field) yamledit.Field {
		return yamledit.Field{Key: key, Value: yamledit.Map(fields...)}
	}
	fields := []yamledit.Field{text("message", f.Message+" ["+f.Check+"]"), text("severity", output.Level(f.Severity))}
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
