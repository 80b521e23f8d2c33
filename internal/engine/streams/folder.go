package streams

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Kustomizations are the names of the file that makes a folder one.
var Kustomizations = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// NotPlainError is the error for a folder that holds a chart, a kustomization or Jsonnet.
type NotPlainError struct{ error }

// ReadFolder adds the manifests at any depth, in name order, or on an error none.
// It follows links, and enters no folder twice.
func (r *Reader) ReadFolder(folder string) error {
	before := *r
	if err := r.readTree(folder, map[string]bool{}); err != nil {
		*r = before
		return err
	}
	for i := len(before.Inputs); i < len(r.Inputs); i++ {
		r.Inputs[i].IsInFolder = true
	}
	r.Folders = append(r.Folders, folder)
	return nil
}

func (r *Reader) readTree(folder string, entered map[string]bool) error {
	target, err := filepath.EvalSymlinks(folder)
	if err == nil {
		target, err = filepath.Abs(target)
	}
	if err != nil || entered[target] {
		return cannotRead(err)
	}
	entered[target] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		return cannotRead(err)
	}
	if err := refuseUnrendered(folder, entries); err != nil {
		return NotPlainError{err}
	}
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(folder, name)
		// A broken link is reported when the file is read.
		info, statErr := os.Stat(path)
		switch {
		case name == ".git":
		case statErr == nil && info.IsDir():
			err = r.readTree(path, entered)
		case HasManifestExtension(name):
			err = r.readIfManifests(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// refuseUnrendered keeps a run from passing on files that are not what will be deployed.
func refuseUnrendered(folder string, entries []fs.DirEntry) error {
	for _, entry := range entries {
		switch name := entry.Name(); {
		case slices.Contains(Kustomizations, name):
			return fmt.Errorf("%s is a kustomization, so its files are not what runs; "+
				"pipe kustomize build into pinfloat", folder)
		case name == "Chart.yaml":
			return fmt.Errorf("%s is a chart, so its files are not what runs; pipe helm template into pinfloat", folder)
		case filepath.Ext(name) == ".jsonnet":
			return fmt.Errorf("%s is Jsonnet, which pinfloat does not render; render it first, or name the other files",
				filepath.Join(folder, name))
		}
	}
	return nil
}

func (r *Reader) readIfManifests(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return cannotRead(err)
	}
	defer file.Close()
	data, size, err := readAtMost(file, r.room())
	if err != nil {
		return cannotRead(err)
	}
	if size > r.room() || ContentOf(path, data) != Other {
		r.add(path, data, size)
	}
	return nil
}

func cannotRead(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read the input: %w", err)
}
