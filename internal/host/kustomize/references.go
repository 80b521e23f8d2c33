package kustomize

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/host/checkout"
)

// references are the fields by which a kustomization reaches other folders.
// kustomize itself keeps the files that it loads inside the kustomization's own.
type references struct {
	Resources    []string `json:"resources"`
	Bases        []string `json:"bases"`
	Components   []string `json:"components"`
	Generators   []string `json:"generators"`
	Transformers []string `json:"transformers"`
	Validators   []string `json:"validators"`
	HelmGlobals  struct {
		ChartHome string `json:"chartHome"`
	} `json:"helmGlobals"`
}

// Walk follows a kustomization to the folders that it builds on.
type Walk struct {
	// Offline refuses what kustomize would fetch.
	Offline bool

	entered map[string]bool
}

// Confine fails if the kustomization, or one that it builds on, leaves the repository.
// more are references that an edit will add.
func (w *Walk) Confine(folder checkout.Folder, more ...string) error {
	file := FileIn(folder)
	if file == "" || w.entered[folder.Dir()] {
		return nil
	}
	if w.entered == nil {
		w.entered = map[string]bool{}
	}
	w.entered[folder.Dir()] = true
	text, err := folder.ReadFile(file)
	if err != nil {
		return err
	}
	var r references
	if err := yaml.Unmarshal(text, &r); err != nil {
		return fmt.Errorf("%s: %w", folder.Path(file), err)
	}
	for _, reference := range slices.Concat(r.Resources, r.Bases, r.Components, r.Generators, r.Transformers,
		r.Validators, []string{r.HelmGlobals.ChartHome}, more) {
		if err := w.follow(folder, reference); err != nil {
			return fmt.Errorf("%s: %w", folder.Path(file), err)
		}
	}
	return nil
}

func (w *Walk) follow(folder checkout.Folder, reference string) error {
	path := reference
	if !filepath.IsAbs(reference) {
		path = folder.Path(reference)
	}
	switch {
	// A generator or a transformer may be given inline.
	case strings.Contains(reference, "\n"), strings.HasPrefix(reference, "{"):
		return nil
	case strings.HasPrefix(strings.TrimPrefix(strings.ToLower(reference), "git::"), "file:"):
		return fmt.Errorf("%s is outside the repository", reference)
	case checkout.IsFolder(path):
		next, err := folder.Enter(path)
		if err != nil {
			return err
		}
		return w.Confine(next)
	case isRemote(reference) && w.Offline:
		return fmt.Errorf("%s must be fetched, which --offline forbids; commit a copy of it", reference)
	}
	return folder.Confine(path)
}

func isRemote(reference string) bool {
	return strings.Contains(reference, ":") || strings.HasPrefix(strings.ToLower(reference), "github.com/")
}
