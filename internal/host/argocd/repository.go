package argocd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// repository keeps an app's paths inside its copy of the repository. The
// sidecar serves every app, and holds credentials that none of them may read.
type repository struct {
	// Both are absolute and free of links.
	root, app string
}

// findRepository climbs from the working folder by the app's source path. Argo CD
// may send only a part of the repository, so it climbs only while the names agree.
func findRepository(sourcePath string) (repository, error) {
	app, err := os.Getwd()
	if err == nil {
		app, err = filepath.EvalSymlinks(app)
	}
	r := repository{root: app, app: app}
	for rest := filepath.Clean("/" + sourcePath); filepath.Dir(rest) != rest &&
		filepath.Base(rest) == filepath.Base(r.root); rest = filepath.Dir(rest) {
		r.root = filepath.Dir(r.root)
	}
	return r, err
}

// pathOf reads a parameter's path as Argo CD does: a leading slash is the repository's root.
func (r repository) pathOf(name string) (string, error) {
	switch {
	case strings.HasPrefix(name, "$"):
		return "", fmt.Errorf("%q refers to another source, which Argo CD does not pass to plugins; "+
			"put the file in this repository, or use the values parameter", name)
	case strings.Contains(name, "://"):
		return "", errors.New("a URL is not allowed; put the file in this repository")
	case strings.HasPrefix(name, "/"):
		return filepath.Rel(r.app, r.root+name)
	}
	return filepath.Clean(name), nil
}

// mustHold fails unless path exists in the repository.
func (r repository) mustHold(path string) error {
	if err := r.confine(path); err != nil {
		return err
	}
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("%s does not exist in the repository", path)
	}
	return nil
}

// confine fails if path leaves the repository, by .. or by a link. It need not exist.
func (r repository) confine(path string) error {
	outside := fmt.Errorf("%s is outside the repository", path)
	// What exists of the path decides where it leads.
	for full := r.absolute(path); r.contains(full); full = filepath.Dir(full) {
		if _, err := os.Lstat(full); err != nil {
			continue
		}
		if target, err := filepath.EvalSymlinks(full); err != nil || !r.contains(target) {
			return outside
		}
		return nil
	}
	return outside
}

func (r repository) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(r.app, path)
}

func (r repository) contains(path string) bool {
	relative, err := filepath.Rel(r.root, path)
	return err == nil && filepath.IsLocal(relative)
}

// confineTree fails if folder, or any link that Helm would follow from it, leaves the repository.
func (r repository) confineTree(folder string) error {
	seen := map[string]bool{}
	for pending := []string{folder}; len(pending) > 0; pending = pending[1:] {
		if err := r.confine(pending[0]); err != nil {
			return err
		}
		// Helm reports a folder that is missing.
		target, err := filepath.EvalSymlinks(r.absolute(pending[0]))
		if err != nil || seen[target] {
			continue
		}
		seen[target] = true
		links, err := r.linksBelow(target)
		if err != nil {
			return err
		}
		pending = append(pending, links...)
	}
	return nil
}

// linksBelow returns paths relative to the app's folder.
func (r repository) linksBelow(folder string) (links []string, err error) {
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink != 0 {
			path, err = filepath.Rel(r.app, path)
			links = append(links, path)
		}
		return err
	})
	return links, err
}
