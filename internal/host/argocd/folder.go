package argocd

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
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
		isSettings := strings.HasPrefix(name, ".argocd-source") || slices.Contains(policy.DefaultFiles, name) || slices.Contains(a.PolicyFiles, name)
		if isSettings || !source.HasManifestExtension(name) && !isJsonnet(name) {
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
	// The input reports an encoding that is damaged.
	if text, _ := yamledit.ToUTF8(data); bytes.Contains(text, []byte(skipMarker)) {
		return nil
	}
	if isJsonnet(name) {
		return RenderError{fmt.Errorf("%s is Jsonnet, which the plugin does not render, and Argo CD would prune its objects; "+
			"commit its output in its place, or mark it with %s", name, skipMarker)}
	}
	if content := source.ContentOf(data); content == source.Other || content == source.Doubtful && filepath.Ext(name) != ".json" {
		return nil
	}
	return inputs.Read(name, bytes.NewReader(data))
}
