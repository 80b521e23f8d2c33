package kustomize

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/source"
)

func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}

// prepare checks the text of a folder's kustomization before the library follows it. It makes the build's
// edit, and puts the rendered charts in place of helmCharts.
func (f *fileSystem) prepare(folder source.Folder, text []byte) ([]byte, error) {
	var k types.Kustomization
	if k.Unmarshal(text) != nil {
		return text, nil //nolint:nilerr // The library reports it in its own words.
	}
	f.library.prepareFor(&k)
	k.FixKustomization()
	isEdited := f.Edit != nil && folder.Dir() == f.Folder.Dir()
	if isEdited {
		if err := f.Edit(&k); err != nil {
			return nil, err
		}
		f.library.prepareFor(&k)
	}
	isEdited = f.dropHiddenPatches(folder, &k) || isEdited
	namespace := f.namespaceFor(folder, k.Namespace)
	hasURL, err := f.fetchFiles(folder, &k)
	if err != nil {
		return nil, err
	}
	for _, list := range [][]string{k.Resources, k.Components, k.Generators, k.Transformers, k.Validators} {
		for i, reference := range list {
			if list[i], err = f.follow(folder, reference, namespace); err != nil {
				return nil, err
			}
			hasURL = hasURL || list[i] != reference
		}
	}
	charts := takeCharts(folder, &k)
	for i, chart := range charts {
		rendered, err := f.renderChart(folder, chart, namespace)
		if err != nil {
			return nil, fmt.Errorf("helmCharts: %w", err)
		}
		name := fmt.Sprintf("helmCharts[%d]", i)
		f.inMemory[filepath.Join(folder.Dir(), name)] = rendered
		k.Resources = append(k.Resources, name)
	}
	if !isEdited && !hasURL && charts == nil {
		return text, nil
	}
	return yaml.Marshal(k)
}

// dropHiddenPatches removes those of which SOPS hides everything, and reports whether there were any.
func (f *fileSystem) dropHiddenPatches(folder source.Folder, k *types.Kustomization) (hasAny bool) {
	isHidden := func(name string) bool {
		if !f.MayBeOfFlux || name == "" {
			return false
		}
		// The library reports a file that is missing.
		text, _ := folder.ReadFile(name)
		isSo := len(text) > 0 && len(f.opened(folder.Path(name), text)) == 0
		hasAny = hasAny || isSo
		return isSo
	}
	k.Patches = slices.DeleteFunc(k.Patches, func(patch types.Patch) bool { return isHidden(patch.Path) })
	//nolint:staticcheck // The library still reads this field.
	k.PatchesStrategicMerge = slices.DeleteFunc(k.PatchesStrategicMerge,
		func(patch types.PatchStrategicMerge) bool { return isHidden(string(patch)) })
	return hasAny
}

// remoteBase stands for the folder of any remote base, which is not known until the library has cloned it.
const remoteBase = ""

// namespaceFor returns the namespace of a folder's charts: its own, or else that of the nearest kustomization
// above it. The library builds depth first, so the last one to list the folder is its parent.
func (f *fileSystem) namespaceFor(folder source.Folder, own string) string {
	key := folder.Dir()
	if len(f.namespaces[key]) == 0 && folder.Root() != f.Folder.Root() {
		key = remoteBase
	}
	listed := f.namespaces[key]
	if len(listed) == 0 {
		return own
	}
	f.namespaces[key] = listed[:len(listed)-1]
	if own == "" {
		return listed[len(listed)-1]
	}
	return own
}

// follow returns what the library gets in place of a reference, and notes the namespace that it
// passes on. It fails for one that the build must not follow.
func (f *fileSystem) follow(folder source.Folder, reference, namespace string) (string, error) {
	path, lower := folder.Resolve(reference), strings.ToLower(reference)
	switch {
	// A generator or a transformer may be given inline.
	case strings.Contains(reference, "\n"), strings.HasPrefix(reference, "{"):
		return reference, f.checkPlugins([]byte(reference))
	case strings.HasPrefix(strings.TrimPrefix(lower, "git::"), "file:"):
		return "", fmt.Errorf("%s is outside the repository", reference)
	case strings.ContainsAny(reference, ":@") && !folder.Has(reference), strings.HasPrefix(lower, "github.com/"),
		strings.Contains(reference, "://"):
		own, isBase, err := f.fetchResource(folder, reference)
		if isBase {
			f.hasRemoteBase = true
			f.namespaces[remoteBase] = append(f.namespaces[remoteBase], namespace)
		}
		return own, err
	case f.isFolderInMemory(folder.Abs(path)):
		return reference, nil
	case source.IsFolder(path):
		next, err := folder.Enter(path)
		f.namespaces[next.Dir()] = append(f.namespaces[next.Dir()], namespace)
		return reference, err
	}
	if err := cmp.Or(folder.CheckPresent(path), folder.Confine(path)); err != nil || f.Admit == nil {
		return reference, err
	}
	// The library reports a file that cannot be read.
	text, _ := os.ReadFile(path)
	return reference, f.Admit(text)
}
