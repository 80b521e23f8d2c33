package argocd

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/yamledit"
)

// readFolder reads plain manifests. Like Argo CD by default, it does not enter subfolders.
func (a *App) readFolder(inputs Inputs) error {
	entries, err := os.ReadDir(".")
	if err != nil {
		return RenderError{err}
	}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) ||
			strings.HasPrefix(name, ".argocd-source") || slices.Contains(policy.DefaultFiles, name) || slices.Contains(a.PolicyFiles, name) {
			continue
		}
		if err := a.Confine(name); err != nil {
			return err
		}
		data, err := os.ReadFile(name)
		if err != nil {
			return RenderError{err}
		}
		if !isPinfloatFile(data) && !bytes.Contains(data, []byte("+argocd:skip-file-rendering")) {
			if err := inputs.Read(name, bytes.NewReader(data)); err != nil {
				return err
			}
		}
	}
	return nil
}

// isPinfloatFile recognises a lock file, or a policy that this app does not use, such as another environment's.
func isPinfloatFile(data []byte) bool {
	if len(data) > policy.MaxBytes {
		return false
	}
	root, err := yamledit.ParseFile(data)
	if err != nil || !root.IsMap() {
		return false
	}
	if version := root.Get("apiVersion"); version.Exists() {
		return strings.HasPrefix(version.Text(), "pinfloat.dev/")
	}
	keys := policy.Keys()
	isPolicyKind := !root.Get("kind").Exists() || root.Get("kind").Text() == "Policy"
	return isPolicyKind && !slices.ContainsFunc(root.Fields(), func(n *yamledit.Node) bool { return !slices.Contains(keys, n.Key()) })
}
