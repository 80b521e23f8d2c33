package argocd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// valueFiles expands variables, and then globs. As in Argo CD, a glob leaves out
// the files that an earlier one matched, and those that are named anywhere in the list.
func (r repository) valueFiles(entries []string) ([]string, error) {
	files := make([][]string, len(entries))
	var globs []int
	taken := map[string]bool{}
	for i, entry := range entries {
		path, err := r.pathOf(expand(entry))
		if err != nil {
			return nil, err
		}
		files[i] = []string{path}
		if strings.ContainsAny(path, "*?[") && !exists(path) {
			globs = append(globs, i)
			continue
		}
		if err := r.mustHold(path); err != nil {
			return nil, err
		}
		taken[path] = true
	}
	for _, i := range globs {
		matches, err := r.glob(files[i][0])
		if err != nil {
			return nil, err
		}
		files[i] = slices.DeleteFunc(matches, func(path string) bool { return taken[path] })
		for _, path := range files[i] {
			taken[path] = true
		}
	}
	return slices.Concat(files...), nil
}

// glob returns the files that match, in Argo CD's order. The pattern and the result start at the app's folder.
func (r repository) glob(pattern string) (paths []string, err error) {
	base, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
	if err := r.confine(base); err != nil {
		return nil, err
	}
	// Through a root, no link can show what lies outside the repository.
	root, err := os.OpenRoot(r.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	fromRoot, err := filepath.Rel(r.root, r.absolute(base))
	if err != nil {
		return nil, err
	}
	below, err := fs.Sub(root.FS(), filepath.ToSlash(fromRoot))
	if err != nil {
		return nil, err
	}
	matches, err := doublestar.Glob(below, rest, doublestar.WithNoFollow())
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, fmt.Errorf("%s is not a valid glob", pattern)
	}
	for _, match := range matches {
		path := filepath.Join(base, match)
		if err := r.confine(path); err != nil {
			return nil, err
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			paths = append(paths, path)
		}
	}
	if err == nil && paths == nil {
		err = fmt.Errorf("%s matches no file in the repository", pattern)
	}
	return paths, err
}
