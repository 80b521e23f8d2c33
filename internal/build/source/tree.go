package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"
)

// ConfineTree fails if the folder at path, or any link that a program would follow from it, leaves the root.
func (f Folder) ConfineTree(path string) error {
	seen := map[string]bool{}
	for pending := []string{path}; len(pending) > 0; pending = pending[1:] {
		if err := f.Confine(pending[0]); err != nil {
			return err
		}
		// The program reports a folder that is missing.
		target, err := filepath.EvalSymlinks(f.Abs(pending[0]))
		if err != nil || seen[target] {
			continue
		}
		seen[target] = true
		links, err := f.linksBelow(target)
		if err != nil {
			return err
		}
		pending = append(pending, links...)
	}
	return nil
}

func (f Folder) linksBelow(folder string) (links []string, err error) {
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink != 0 {
			links = append(links, f.Shorten(path))
		}
		return err
	})
	return links, err
}

// EachFile visits the files at any depth, by their names with slashes. It follows links, and leaves out Git's own.
func (f Folder) EachFile(visit func(name string, data []byte) error) error {
	if err := f.ConfineTree(f.Path(".")); err != nil {
		return err
	}
	return f.eachFileIn("", visit)
}

func (f Folder) eachFileIn(prefix string, visit func(string, []byte) error) error {
	entries, err := os.ReadDir(filepath.Join(f.dir, prefix))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := prefix + entry.Name()
		info, err := os.Stat(filepath.Join(f.dir, name))
		switch {
		case err != nil, entry.Name() == ".git":
		case info.IsDir():
			err = f.eachFileIn(name+"/", visit)
		case info.Mode().IsRegular():
			var data []byte
			if data, err = os.ReadFile(filepath.Join(f.dir, name)); err == nil {
				err = visit(name, data)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// CopyTo writes the folder's files under target, where they can be changed.
func (f Folder) CopyTo(target string) error {
	return f.EachFile(func(name string, data []byte) error {
		path := filepath.Join(target, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		return os.WriteFile(path, data, 0o600)
	})
}

// Glob returns the paths of the files whose names match, in Argo CD's order. Without any, its error is fs.ErrNotExist.
func (f Folder) Glob(pattern string) (paths []string, err error) {
	base, rest := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	base = f.Path(base)
	if err := f.Confine(base); err != nil {
		return nil, err
	}
	// Through a root, no link can show what lies outside it.
	root, err := os.OpenRoot(f.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	fromRoot, err := filepath.Rel(f.root, f.Abs(base))
	if err != nil {
		return nil, err
	}
	below, err := fs.Sub(root.FS(), filepath.ToSlash(fromRoot))
	if err != nil {
		return nil, err
	}
	matches, err := doublestar.Glob(below, rest, doublestar.WithNoFollow())
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, fmt.Errorf("%s is not a valid glob", f.Path(pattern))
	}
	for _, match := range matches {
		path := filepath.Join(base, match)
		if err := f.Confine(path); err != nil {
			return nil, err
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			paths = append(paths, path)
		}
	}
	if err == nil && paths == nil {
		err = missingError(f.Path(pattern) + " matches no file in the repository")
	}
	return paths, err
}
