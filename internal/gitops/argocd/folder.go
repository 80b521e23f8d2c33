package argocd

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gobwas/glob"

	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

const skipMarker = "+argocd:skip-file-rendering"

// FolderError is a failure to read an app's plain manifests.
type FolderError struct{ error }

// plainFolder is a folder of manifests that is no chart and no kustomization.
type plainFolder struct {
	folder   source.Folder
	recurses bool
	// include and exclude are nil unless the app states them. skipped holds paths.
	include, exclude *glob.Pattern
	skipped          []string
}

func newPlainFolder(folder source.Folder, settings directorySettings) (plainFolder, error) {
	include, includeErr := compileGlob("include", settings.Include)
	exclude, excludeErr := compileGlob("exclude", settings.Exclude)
	return plainFolder{folder: folder, recurses: settings.Recurse, include: include, exclude: exclude},
		cmp.Or(includeErr, excludeErr)
}

// compileGlob returns nil for an empty pattern. As in Argo CD, a star matches slashes too.
func compileGlob(key, pattern string) (*glob.Pattern, error) {
	if pattern == "" {
		return nil, nil
	}
	compiled, err := glob.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid glob: %w", key, err)
	}
	return compiled, nil
}

func (f plainFolder) read(into *streams.Reader) error {
	return f.eachFile(func(name string) error { return f.readFile(into, f.folder.Path(name)) })
}

// firstManifest returns the name of a file that holds an object, among those at any depth that isLeftOut accepts.
// It is empty if there is none.
func (f plainFolder) firstManifest(isLeftOut func(name string) bool) (found string, err error) {
	f.recurses = true
	isObject := func(o *manifest.Object) bool { return o.APIVersion != "" && o.Kind != "" && o.Name != "" }
	err = f.eachFile(func(name string) error {
		if !isLeftOut(name) {
			return nil
		}
		// A file that cannot be read, such as Jsonnet, may hold objects too.
		var reader streams.Reader
		if f.readFile(&reader, f.folder.Path(name)) != nil ||
			reader.Inputs != nil && slices.ContainsFunc(reader.Inputs[0].AllObjects(""), isObject) {
			found = name
			return fs.SkipAll
		}
		return nil
	})
	return found, err
}

// eachFile visits the files that are deployed, by their names with slashes.
func (f plainFolder) eachFile(visit func(name string) error) error {
	return fs.WalkDir(os.DirFS(f.folder.Dir()), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return FolderError{err}
		case entry.IsDir() && name != "." && (!f.recurses || entry.Name() == ".git" || !f.folder.Has(name)):
			return fs.SkipDir
		case entry.IsDir():
			return f.folder.Confine(f.folder.Path(name))
		case !f.takes(name):
			return nil
		}
		return visit(name)
	})
}

func (f plainFolder) takes(name string) bool {
	return (streams.HasManifestExtension(name) || isJsonnet(name)) &&
		!slices.Contains(f.skipped, f.folder.Path(name)) && f.folder.Has(name) &&
		(f.include == nil || f.include.Match(name)) && (f.exclude == nil || !f.exclude.Match(name))
}

func isJsonnet(name string) bool { return filepath.Ext(name) == ".jsonnet" }

func (f plainFolder) readFile(into *streams.Reader, path string) error {
	if err := f.folder.Confine(path); err != nil || source.IsFolder(path) {
		return err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return FolderError{err}
	}
	// A damaged encoding is reported when the manifests are read.
	if text, _ := yamledit.ToUTF8(data); bytes.Contains(text, []byte(skipMarker)) {
		return nil
	}
	if isJsonnet(path) {
		return FolderError{fmt.Errorf(
			"%s is Jsonnet, which pinfloat does not render, so its objects would be missing; "+
				"commit its output in its place, or mark it with %s", path, skipMarker)}
	}
	content := streams.ContentOf(path, data)
	if content == streams.Other || content == streams.Doubtful && filepath.Ext(path) != ".json" {
		return nil
	}
	into.Add(path, data)
	return nil
}
