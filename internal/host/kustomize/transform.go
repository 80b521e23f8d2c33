package kustomize

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
)

// Image is an entry of a kustomization's images.
type Image struct {
	Name    string `json:"name"`
	NewName string `json:"newName,omitempty"`
	NewTag  string `json:"newTag,omitempty"`
	Digest  string `json:"digest,omitempty"`
}

// Transformation is a kustomization of manifests that are in no folder.
type Transformation struct {
	Patches []Patch `json:"patches,omitempty"`
	Images  []Image `json:"images,omitempty"`
	// Transformers are configurations of built-in transformers, as text.
	Transformers []string `json:"transformers,omitempty"`
}

// Apply returns the manifests transformed. It works in a folder under scratch.
func (t Transformation) Apply(ctx context.Context, scratch string, manifests []byte) ([]byte, error) {
	const input = "manifests.yaml"
	folder, err := os.MkdirTemp(scratch, "transformation-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	kustomization := struct {
		Transformation
		Resources []string `json:"resources"`
	}{t, []string{input}}
	err = cmp.Or(os.WriteFile(filepath.Join(folder, input), manifests, 0o600),
		writeYAML(filepath.Join(folder, "kustomization.yaml"), kustomization))
	if err != nil {
		return nil, err
	}
	return call(ctx, folder, "build", ".")
}
