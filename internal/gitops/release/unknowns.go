package release

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
)

// What no file tells makes a release uncertain only where it decides an image or a name.

// imagesOf takes what merely looks like an image too, since a rule for it would fail the run.
func (r *Renderer) imagesOf(o *manifest.Object) (references []string) {
	subject := object.Unlogged(manifest.SelectorTarget{Object: o}, r.Policy)
	for _, field := range locate.Find(subject, true) {
		if !field.IsPossible() {
			references = append(references, field.Reference)
		}
	}
	return references
}

// NotePlaceholders adds a caveat if one has reached an image or a name. predicate ends the sentence.
func (r *Renderer) NotePlaceholders(input *streams.Input, predicate string) {
	isUnknown := func(text string) bool { return strings.Contains(text, manifest.Placeholder) }
	for _, o := range input.Objects("", manifest.Placeholder) {
		what := "an image"
		if isUnknown(o.Name + o.Namespace) {
			what = "the name"
		} else if !slices.ContainsFunc(r.imagesOf(o), isUnknown) {
			continue
		}
		r.AddCaveats(fmt.Sprintf("%s of %s %s %s", what, o.Kind, o.Name, predicate))
	}
}

// noteKubeVersion adds a caveat if a chart has other images on another version of Kubernetes.
func (r *Renderer) noteKubeVersion(output helm.Output) {
	if output.OnAnotherVersion == nil {
		return
	}
	one, other := streams.NewInput("", output.All()), streams.NewInput("", output.OnAnotherVersion)
	if !maps.Equal(r.imagesOnlyIn(&one, &other), r.imagesOnlyIn(&other, &one)) {
		r.AddCaveats("an image depends on the version of Kubernetes, so it is rendered for Helm's default; " +
			"set KUBE_VERSION to the cluster's")
	}
}

// imagesOnlyIn parses only the documents that the other stream lacks.
func (r *Renderer) imagesOnlyIn(input, other *streams.Input) map[string]bool {
	shared := map[string]bool{}
	for _, document := range other.Documents {
		shared[string(document.Text)] = true
	}
	images := map[string]bool{}
	for _, o := range input.ObjectsIf("", func(d *yamledit.Document) bool { return !shared[string(d.Text)] }) {
		for _, reference := range r.imagesOf(o) {
			images[reference] = true
		}
	}
	return images
}
