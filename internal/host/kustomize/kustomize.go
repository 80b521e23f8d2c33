// Package kustomize runs the user's kustomize.
package kustomize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/host/checkout"
	"github.com/pinfloat/pinfloat/internal/host/program"
)

// Patch is an entry of a kustomization's patches.
type Patch struct {
	Path    string          `json:"path,omitempty"`
	Patch   string          `json:"patch,omitempty"`
	Target  *Target         `json:"target,omitempty"`
	Options map[string]bool `json:"options,omitempty"`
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

// Build is one run of kustomize build.
type Build struct {
	Folder  checkout.Folder
	Options []string
	// Edits are the arguments of kustomize edit commands. They, Patches and Components change the kustomization first.
	Edits      [][]string
	Patches    []Patch
	Components []string
}

// FileIn returns the name of a folder's kustomization, or "".
func FileIn(folder checkout.Folder) string {
	if i := slices.IndexFunc(source.Kustomizations, folder.Has); i >= 0 {
		return source.Kustomizations[i]
	}
	return ""
}

// Run returns the manifests. It may write into the folder.
func (b Build) Run(ctx context.Context) ([]byte, error) { return b.runIn(ctx, b.Folder.Dir()) }

// RunAside is Run on a copy of the folder under scratch, where Run could write into it.
func (b Build) RunAside(ctx context.Context, scratch string) ([]byte, error) {
	// An option such as --enable-helm writes there too.
	if len(b.Edits)+len(b.Patches)+len(b.Components)+len(b.Options) == 0 {
		return b.Run(ctx)
	}
	root, err := os.MkdirTemp(scratch, "kustomization-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(root)
	folder, err := copyInPlace(b.Folder, root)
	if err != nil {
		return nil, err
	}
	return b.runIn(ctx, folder)
}

func (b Build) runIn(ctx context.Context, folder string) ([]byte, error) {
	edits := slices.Clone(b.Edits)
	if len(b.Components) > 0 {
		edits = append(edits, append([]string{"add", "component", "--"}, b.Components...))
	}
	for _, edit := range edits {
		if _, err := call(ctx, folder, append([]string{"edit"}, edit...)...); err != nil {
			return nil, err
		}
	}
	if len(b.Patches) > 0 {
		if err := addPatches(filepath.Join(folder, FileIn(b.Folder)), b.Patches); err != nil {
			return nil, fmt.Errorf("cannot add the patches to the kustomization in %s: %w", b.Folder.Path("."), err)
		}
	}
	return call(ctx, folder, append([]string{"build", "."}, b.Options...)...)
}

func call(ctx context.Context, folder string, args ...string) ([]byte, error) {
	return program.Call{Program: "kustomize", Args: args, Folder: folder}.Output(ctx)
}

// addPatches writes the file itself, since kustomize edit cannot give a patch options.
func addPatches(path string, patches []Patch) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var own struct {
		Patches []Patch `json:"patches"`
	}
	var whole map[string]any
	if err := cmp.Or(yaml.Unmarshal(text, &own), yaml.Unmarshal(text, &whole)); err != nil || whole == nil {
		return cmp.Or(err, errors.New("it is empty"))
	}
	whole["patches"] = slices.Concat(own.Patches, patches)
	return writeYAML(path, whole)
}

func writeYAML[T any](path string, value T) error {
	text, err := yaml.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}

// copyInPlace copies a folder to its own place under root, and links all else, so that its relative paths still hold.
func copyInPlace(folder checkout.Folder, root string) (string, error) {
	relative, err := filepath.Rel(folder.Root(), folder.Dir())
	if err != nil {
		return "", err
	}
	target := filepath.Join(root, relative)
	if err := cmp.Or(os.MkdirAll(target, 0o700), folder.CopyTo(target)); err != nil {
		return "", err
	}
	for inner := relative; inner != "."; inner = filepath.Dir(inner) {
		outer := filepath.Dir(inner)
		entries, err := os.ReadDir(filepath.Join(folder.Root(), outer))
		if err != nil {
			return "", err
		}
		for _, entry := range entries {
			name := filepath.Join(outer, entry.Name())
			if name == inner {
				continue
			}
			if err := os.Symlink(filepath.Join(folder.Root(), name), filepath.Join(root, name)); err != nil {
				return "", err
			}
		}
	}
	return target, nil
}
