package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Files returns those at any depth, by their names with slashes. It follows
// links inside the root, and leaves out Git's own folder and what skips accepts.
func (f Folder) Files(skips func(name string, info fs.FileInfo) bool) (map[string][]byte, error) {
	files := map[string][]byte{}
	var read func(name string) error
	read = func(name string) error {
		full := filepath.Join(f.dir, name)
		if !f.isPresent(full) {
			return nil
		}
		info, err := os.Lstat(full)
		if err = cmp.Or(err, f.checkGaps(f.Shorten(full))); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			if err = f.Confine(f.Shorten(full)); err == nil {
				info, err = os.Stat(full)
			}
		}
		var entries []fs.DirEntry
		switch {
		case err != nil, path.Base(name) == ".git", skips(name, info):
		case info.IsDir():
			entries, err = os.ReadDir(full)
		case info.Mode().IsRegular():
			files[name], err = os.ReadFile(full)
		}
		for i := 0; i < len(entries) && err == nil; i++ {
			err = read(path.Join(name, entries[i].Name()))
		}
		return err
	}
	return files, read(".")
}

// Names returns those of all files from the root, with slashes and in order. It searches once in a run.
func (f Folder) Names() ([]string, error) {
	return f.names.Get("", func() (found []string, _ error) {
		err := fs.WalkDir(os.DirFS(f.root), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || name == "." {
				return err
			}
			isOmitted := func(omission Omission) bool { return omission(name, entry.Type()) != "" }
			switch isLeftOut := entry.Name() == ".git" || slices.ContainsFunc(f.omissions, isOmitted); {
			case isLeftOut && entry.IsDir():
				return fs.SkipDir
			case !isLeftOut && !entry.IsDir():
				found = append(found, name)
			}
			return nil
		})
		return found, err
	})
}

// Named returns those of Names that end in one name, the upper ones first.
func (f Folder) Named(base string) ([]string, error) {
	return f.names.Get(base, func() ([]string, error) {
		names, err := f.Names()
		found := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return path.Base(name) != base })
		slices.SortStableFunc(found, func(a, b string) int { return len(a) - len(b) })
		return found, err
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
		file := filepath.Join(base, match)
		if !f.isPresent(file) {
			continue
		}
		if err := f.Confine(file); err != nil {
			return nil, err
		}
		if !IsFolder(file) {
			paths = append(paths, file)
		}
	}
	if err == nil && paths == nil {
		err = missingError(f.Path(pattern) + " matches no file in the repository")
	}
	return paths, err
}
