package kustomize

import (
	"fmt"
	"os"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
)

// generate returns the kustomization that Flux writes for a folder without one.
func generate(folder source.Folder) ([]byte, error) {
	resources, err := Resources(folder)
	if err != nil {
		return nil, err
	}
	k := types.Kustomization{Resources: resources}
	if resources == nil {
		// This is how Flux keeps kustomize from refusing an empty kustomization.
		k.Namespace = "_placeholder"
	}
	return yaml.Marshal(k)
}

// Resources returns the entries of that kustomization.
func Resources(folder source.Folder) ([]string, error) { return resourcesIn(folder, ".") }

// explain returns a plainer error than the library's, if a generated kustomization has failed on a file of settings.
func explain(folder source.Folder, failure error) error {
	// They have been listed before.
	resources, _ := Resources(folder)
	for _, name := range resources {
		if text, err := folder.ReadFile(name); err == nil && streams.ContentOf("", text) == streams.Other {
			return fmt.Errorf("%s holds no object, and Flux builds every YAML file where there is no kustomization; "+
				"move it, or name it in a .sourceignore file", folder.Path(name))
		}
	}
	return failure
}

// resourcesIn lists the YAML files at any depth. A subfolder with a kustomization is one entry.
func resourcesIn(folder source.Folder, name string) (resources []string, err error) {
	entries, err := os.ReadDir(folder.Dir())
	for i := 0; i < len(entries) && err == nil; i++ {
		entry, resource := entries[i], name+"/"+entries[i].Name()
		isYAML := slices.Contains([]string{".yaml", ".yml"}, path.Ext(resource))
		switch {
		case !entry.IsDir() && !isYAML, entry.Name() == ".git", !folder.Has(entry.Name()):
		case !entry.IsDir():
			resources = append(resources, resource)
		default:
			var inner source.Folder
			more := []string{resource}
			if inner, err = folder.Enter(folder.Path(entry.Name())); err == nil && FileIn(inner) == "" {
				more, err = resourcesIn(inner, resource)
			}
			resources = append(resources, more...)
		}
	}
	return resources, err
}
