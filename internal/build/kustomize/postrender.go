package kustomize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// ForPostRenderer returns the stream that Helm 4 makes of some documents. Each object names its file in an annotation.
func ForPostRenderer(documents []helm.Document) (_ []byte, err error) {
	defer failOnPanic(&err)
	var all []*kyaml.RNode
	for _, document := range documents {
		objects, err := kio.ParseAll(string(document.Text))
		for _, object := range objects {
			err = cmp.Or(err, object.PipeE(kyaml.SetAnnotation(manifest.HelmFilename, document.Source)))
		}
		if err != nil {
			return nil, inFile(document.Source, program.NewFailure("kustomize", "", err))
		}
		all = append(all, objects...)
	}
	text, err := kio.StringAll(all)
	return []byte(text), err
}

// Metadata is set only on each object itself. kustomize's commonAnnotations would reach pod templates too.
type Metadata struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

// With returns the metadata with more labels, which win.
func (m Metadata) With(labels map[string]string) Metadata {
	all := map[string]string{}
	maps.Copy(all, m.Labels)
	maps.Copy(all, labels)
	return Metadata{all, m.Annotations}
}

func (m Metadata) setOn(object *kyaml.RNode) (err error) {
	for _, key := range slices.Sorted(maps.Keys(m.Labels)) {
		err = cmp.Or(err, object.PipeE(kyaml.SetLabel(key, m.Labels[key])))
	}
	for _, key := range slices.Sorted(maps.Keys(m.Annotations)) {
		err = cmp.Or(err, object.PipeE(kyaml.SetAnnotation(key, m.Annotations[key])))
	}
	return err
}

// Set returns one object with the metadata.
func (m Metadata) Set(text string) (_ string, err error) {
	defer failOnPanic(&err)
	object, err := kyaml.Parse(text)
	if err == nil {
		err = m.setOn(object)
	}
	if err != nil {
		return "", program.NewFailure("kustomize", "", err)
	}
	return object.String()
}

// asYAML gives what the library's AsYAML does, which prints and parses the object twice on the way.
// Only a folded text may change by that.
func asYAML(object *resource.Resource) ([]byte, error) {
	var data map[string]any
	if hasFoldedText(object.YNode()) || object.YNode().Decode(&data) != nil {
		return object.AsYAML()
	}
	text, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	return yaml.JSONToYAML(text)
}

func hasFoldedText(node *kyaml.Node) bool {
	return node.Style&kyaml.FoldedStyle != 0 || slices.ContainsFunc(node.Content, hasFoldedText)
}

// Finish is the last post-renderer of such a stream. It sets the metadata, and
// moves each file's name into a comment. It fails on a key or an object that is there twice.
func (m Metadata) Finish(manifests []byte) (_ []byte, err error) {
	defer failOnPanic(&err)
	factory := provider.NewDefaultDepProvider().GetResourceFactory()
	objects, err := resmap.NewFactory(factory).NewResMapFromBytes(manifests)
	if err != nil {
		return nil, program.NewFailure("kustomize", "", err)
	}
	var documents []helm.Document
	for _, object := range objects.Resources() {
		source := object.GetAnnotations()[manifest.HelmFilename]
		err = object.PipeE(kyaml.ClearAnnotation(manifest.HelmFilename))
		err = cmp.Or(err, kyaml.ClearEmptyAnnotations(&object.RNode))
		err = cmp.Or(err, m.setOn(&object.RNode))
		text, failure := asYAML(object)
		if err = cmp.Or(err, failure); err != nil {
			return nil, inFile(source, program.NewFailure("kustomize", "", err))
		}
		// A patch may have written anything into the annotation.
		source, _, _ = strings.Cut(source, "\n")
		documents = append(documents, helm.Document{Source: source, Text: bytes.TrimSuffix(text, []byte("\n"))})
	}
	return helm.Join(documents), nil
}
