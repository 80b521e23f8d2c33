package argocd

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

const skipMarker = "+argocd:skip-file-rendering"

// readFolder reads plain manifests. Like Argo CD by default, it does not enter subfolders.
func (a *App) readFolder(inputs Inputs) error {
	entries, err := os.ReadDir(".")
	if err != nil {
		return RenderError{err}
	}
	for _, entry := range entries {
		name := entry.Name()
		// A policy of this run has loaded as one, so it holds no object.
		if slices.Contains(a.PolicyFiles, name) || !source.HasManifestExtension(name) && !isJsonnet(name) {
			continue
		}
		if err := a.readFile(inputs, name); err != nil {
			return err
		}
	}
	return nil
}

func isJsonnet(name string) bool { return filepath.Ext(name) == ".jsonnet" }

func (a *App) readFile(inputs Inputs, name string) error {
	if err := a.Confine(name); err != nil {
		return err
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return nil
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return RenderError{err}
	}
	// A damaged encoding is reported when the manifests are read.
	if text, _ := yamledit.ToUTF8(data); bytes.Contains(text, []byte(skipMarker)) {
		return nil
	}
	if isJsonnet(name) {
		return RenderError{fmt.Errorf(
			"%s is Jsonnet, which the plugin does not render, and Argo CD would prune its objects; "+
				"commit its output in its place, or mark it with %s", name, skipMarker)}
	}
	content := source.ContentOf(name, data)
	if content == source.Other || content == source.Doubtful && filepath.Ext(name) != ".json" {
		return nil
	}
	return inputs.Read(name, bytes.NewReader(data))
}
