package kustomize

import (
	"cmp"
	"context"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"
)

// Patch is an entry of a kustomization's patches, with its text inline.
type Patch struct {
	Patch  string  `json:"patch,omitempty"`
	Target *Target `json:"target,omitempty"`
}

// Target selects the objects of a patch.
type Target struct {
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Name               string `json:"name,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	AnnotationSelector string `json:"annotationSelector,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
}

// Transformation is a kustomization of manifests that are in no folder.
type Transformation struct {
	Patches []Patch       `json:"patches,omitempty"`
	Images  []types.Image `json:"images,omitempty"`
}

// Apply returns the manifests transformed, in the order that they came in.
func (t Transformation) Apply(ctx context.Context, manifests []byte) ([]byte, error) {
	const input = "manifests.yaml"
	text, err := yaml.Marshal(struct {
		Transformation
		Resources []string `json:"resources"`
	}{t, []string{input}})
	files := filesys.MakeFsInMemory()
	err = cmp.Or(err, files.WriteFile(input, manifests), files.WriteFile(konfig.DefaultKustomizationFileName(), text))
	if err != nil {
		return nil, err
	}
	defaults := options{reorder: string(krusty.ReorderOptionNone)}
	return new(library).build(ctx, files, filesys.SelfDir, defaults.forLibrary())
}
