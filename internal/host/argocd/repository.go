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
	for rest := filepath.Clean("/" + sourcePath); filepath.Dir(rest) != rest && filepath.Base(rest) == filepath.Base(r.root); rest = filepath.Dir(rest) {
		r.root = filepath.Dir(r.root)
	}
	return r, err
}

// fromParameter reads a path as Argo CD does: a leading slash is the repository's root.
func (r repository) fromParameter(name string) (string, error) {
	switch {
	case strings.HasPrefix(name, "$"):
		return "", fmt.Errorf("%q refers to another source, which Argo CD does not pass to plugins; put the file in this repository, or use the values parameter", name)
	case strings.Contains(name, "://"):
		return "", errors.New("a URL is not allowed; put the file in this repository")
	case strings.HasPrefix(name, "/"):
		relative, err := filepath.Rel(r.app, r.root+name)
		if err != nil {
			return "", err
		}
		name = relative
	}
	name = filepath.Clean(name)
	if err := r.confine(name); err != nil {
		return "", err
	}
	if _, err := os.Stat(name); err != nil {
		return "", fmt.Errorf("%s does not exist in the repository", name)
	}
	return name, nil
}

// confine fails if path leaves the repository, by .. or by a link. It need not exist.
func (r repository) confine(path string) error {
	outside := fmt.Errorf("%s is outside the repository", path)
	full := filepath.Clean(path)
	if !filepath.IsAbs(full) {
		full = filepath.Join(r.app, full)
	}
	// What exists of the path decides where it leads.
	for ; r.contains(full); full = filepath.Dir(full) {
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

func (r repository) contains(path string) bool {
	relative, err := filepath.Rel(r.root, path)
	return err == nil && filepath.IsLocal(relative)
}

// confineTree fails if a link below the app's folder leaves the repository: Helm would follow it.
func (r repository) confineTree() error {
	return filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink == 0 {
			return err
		}
		return r.confine(path)
	})
}
