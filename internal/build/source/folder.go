// Package source is the read-only file system that a build starts from: a Git working tree, or an unpacked chart.
// It keeps every path inside its root, since whatever renders an app holds credentials that the app must not read.
package source

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/base/parallel"
)

// Folder is a folder under a root that no path may leave. Its methods take a name, which
// starts at the folder, or a path, which is absolute or starts at pinfloat's working folder.
type Folder struct {
	// All three are absolute and free of links.
	root, dir, working string
	// part is where root lies in its repository, if the rest of that is missing. whyPart says why, and what to do.
	part, whyPart string
	omissions     []Omission
	// gaps are folders that a deploy tool has, and that are missing here.
	gaps []gap
	// names holds the answer of Names, for all folders under the root.
	names *parallel.Memo[[]string]
	// modes holds that of each entry that has been asked about, or the error.
	modes *parallel.Memo[fs.FileMode]
	// These are as AsCopy takes them.
	label, checkout string
}

// Open returns the folder at root.
func Open(root string) (Folder, error) {
	root = files.RealPath(root)
	_, err := os.Stat(root)
	return Folder{
		root: root, dir: root, working: files.RealPath("."),
		names: &parallel.Memo[[]string]{}, modes: &parallel.Memo[fs.FileMode]{},
	}, err
}

// modeOf takes an absolute path, and follows no link at its end. A build asks about each folder many times.
func (f Folder) modeOf(path string) (fs.FileMode, error) {
	return f.modes.Get(path, func() (fs.FileMode, error) {
		info, err := os.Lstat(path)
		if err != nil {
			return 0, err
		}
		return info.Mode(), nil
	})
}

// withoutLinks is filepath.EvalSymlinks for an absolute path under the root.
func (f Folder) withoutLinks(path string) (string, error) {
	for step := path; len(step) > len(f.root); step = filepath.Dir(step) {
		if mode, err := f.modeOf(step); err != nil || mode&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			return filepath.EvalSymlinks(path)
		}
	}
	return path, nil
}

// AsPart takes the root for the folder at a path such as /apps, in a repository whose other folders are missing.
func (f Folder) AsPart(path, why string) Folder {
	f.part = path
	f.whyPart = why
	return f
}

// NameFromRoot spells a path as Argo CD does, with a leading slash for the repository's root.
func (f Folder) NameFromRoot(path string) string {
	// Both paths are absolute.
	relative, _ := filepath.Rel(f.root, f.Abs(path))
	return filepath.ToSlash(filepath.Join("/", f.part, relative))
}

// Root is the absolute path of the root.
func (f Folder) Root() string { return f.root }

// Dir is the folder's absolute path.
func (f Folder) Dir() string { return f.dir }

// Enter returns the folder at a path.
func (f Folder) Enter(path string) (Folder, error) {
	if err := f.MustHold(path); err != nil {
		return f, err
	}
	if !IsFolder(path) {
		return f, fmt.Errorf("%s is not a folder", path)
	}
	var err error
	f.dir, err = f.withoutLinks(f.Abs(path))
	return f, err
}

// At returns the folder at an absolute path that is free of links, and that need not exist.
func (f Folder) At(dir string) Folder {
	f.dir = dir
	return f
}

// Path turns a name into a path. As in Argo CD, a leading slash stands for the root.
func (f Folder) Path(name string) string {
	isRooted := strings.HasPrefix(name, "/")
	switch {
	case f.part == "" && isRooted:
		return f.Shorten(filepath.Join(f.root, name))
	case f.part == "":
		return f.Shorten(filepath.Join(f.dir, name))
	case !isRooted:
		name = filepath.Join(f.NameFromRoot(f.dir), name)
	}
	// Both paths start at the repository's root.
	inPart, _ := filepath.Rel(f.part, name)
	return f.Shorten(filepath.Join(f.root, inPart))
}

// Resolve is Path for a name as Helm and kustomize read it, where a leading slash makes it absolute.
func (f Folder) Resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return f.Path(name)
}

// Shorten starts a path at the working folder, if that is under the root too.
func (f Folder) Shorten(absolute string) string {
	if relative, err := filepath.Rel(f.working, absolute); err == nil && f.contains(f.working) {
		return relative
	}
	return absolute
}

// Abs makes a path absolute.
func (f Folder) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(f.working, path)
}

// Has reports whether the folder has an entry of that name, even a broken link.
func (f Folder) Has(name string) bool {
	_, err := os.Lstat(f.Path(name))
	return err == nil && f.isPresent(f.Path(name))
}

// IsFolder reports whether path leads to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// ReadFile returns the content of the named file. One that is missing gives fs.ErrNotExist.
func (f Folder) ReadFile(name string) ([]byte, error) {
	path := f.Path(name)
	if err := cmp.Or(f.CheckPresent(path), f.Confine(path)); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// missingError is a path that leads nowhere, inside the root.
type missingError string

func (m missingError) Error() string { return string(m) }

func (missingError) Unwrap() error { return fs.ErrNotExist }

// MustHold fails unless path exists under the root. If it is only missing, the error is fs.ErrNotExist.
func (f Folder) MustHold(path string) error {
	if err := cmp.Or(f.CheckPresent(path), f.Confine(path)); err != nil {
		return err
	}
	if _, err := os.Stat(path); err != nil {
		return missingError(path + " does not exist in the repository")
	}
	return nil
}

// Confine fails if path leaves the root, by .. or by a link. It need not exist.
func (f Folder) Confine(path string) error {
	if f.part != "" && !f.contains(f.Abs(path)) {
		return fmt.Errorf("%s is outside the repository's folder %s; %s", f.NameFromRoot(path), f.part, f.whyPart)
	}
	if err := f.checkGaps(path); err != nil {
		return err
	}
	// What exists of the path decides where it leads.
	for full := f.Abs(path); f.contains(full); full = filepath.Dir(full) {
		if _, err := f.modeOf(full); err != nil {
			continue
		}
		if target, err := f.withoutLinks(full); err == nil && f.contains(target) {
			return nil
		}
		break
	}
	return fmt.Errorf("%s is outside the repository", path)
}

func (f Folder) contains(path string) bool { return files.IsWithin(path, f.root) }
