// Package checks holds the built-in checks that apply to any object, and a
// policy's require entries.
package checks

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Identity reports a document that is no Kubernetes object.
func Identity(r *object.Context) {
	at := object.At{Node: r.Node}
	if !r.Node.IsMap() {
		r.Report(report.ObjectIdentity, at, "this is a list or plain text, not a Kubernetes object; "+
			"the command before the pipe may have printed something else")
		return
	}
	var missing []string
	for _, field := range [][2]string{{"apiVersion", r.APIVersion}, {"kind", r.Kind}, {"metadata.name", r.Name}} {
		if strings.TrimSpace(field[1]) == "" {
			missing = append(missing, field[0])
		}
	}
	if name := r.Metadata.Get("name"); name.IsScalar() && !name.IsString() {
		r.Report(report.ObjectIdentity, object.At{Node: name},
			"metadata.name is read as a number or boolean; put it in quotes")
	}
	if missing != nil {
		r.Report(report.ObjectIdentity, at, "this is not a Kubernetes object: it has no %s; "+
			"a chart value is probably unset, or a condition left out part of the template",
			strings.Join(missing, " and no "))
	}
}

// Unrendered reports the traces of a template gone wrong. earlier holds the
// object's findings so far, so that a field is not reported twice.
func Unrendered(r *object.Context, earlier []report.Finding) {
	scope := r.Node
	// A CRD's schema is prose that may say anything, and is often not parsed.
	if r.IsCRD() {
		scope = r.Metadata
	}
	for _, repeat := range scope.Duplicates() {
		r.Report(report.DuplicateKey, object.At{Node: repeat},
			"%s is given twice; the last one counts, so remove the other", r.Path(repeat))
	}
	var reported map[string]bool
	for _, value := range scope.Scalars(imageref.IsUnrendered) {
		if reported == nil {
			reported = reportedPaths(earlier)
		}
		if path := r.Path(value); !reported[path] {
			r.Report(report.UnrenderedValue, object.At{Node: value},
				"%s holds what a template prints for a missing value; a chart value is probably unset", path)
		}
	}
	if namespace := r.Metadata.Get("namespace"); namespace.Exists() && strings.TrimSpace(namespace.Text()) == "" {
		r.Report(report.UnrenderedValue, object.At{Node: namespace}, "metadata.namespace is empty, "+
			"so the object lands in whichever namespace is current; a chart value is probably unset")
	}
}

// reportedPaths leaves out notes, which must not hide a warning.
func reportedPaths(findings []report.Finding) map[string]bool {
	paths := map[string]bool{}
	for _, f := range findings {
		paths[f.Path] = paths[f.Path] || f.Severity != report.Note
	}
	return paths
}
