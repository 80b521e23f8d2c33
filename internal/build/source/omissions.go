package source

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/base/parallel"
)

// Omission says why a deploy tool's copy of the source lacks an entry, or returns "" if the copy has it.
// name has slashes and starts at the root. mode is that of a link itself.
type Omission func(name string, mode fs.FileMode) (why string)

// Without returns the folder as one in which some entries do not exist.
func (f Folder) Without(omission Omission) Folder {
	f.omissions, f.names = append(slices.Clip(f.omissions), omission), &parallel.Memo[[]string]{}
	return f
}

type gap struct{ path, why string }

// Lacking returns the folder as one where any use of a subfolder fails. name starts at the root.
func (f Folder) Lacking(name, why string) Folder {
	f.gaps = append(slices.Clip(f.gaps), gap{filepath.Join(f.root, name), why})
	return f
}

func (f Folder) checkGaps(file string) error {
	for _, missing := range f.gaps {
		if files.IsWithin(f.Abs(file), missing.path) && f.isPresent(missing.path) {
			return errors.New(file + " " + missing.why)
		}
	}
	return nil
}

// CheckPresent fails with fs.ErrNotExist for a path that is on the disk, but that an omission takes away.
func (f Folder) CheckPresent(file string) error { return f.checkPresent(file, false) }

// CheckPlanned is CheckPresent for a file that is yet to be written.
func (f Folder) CheckPlanned(file string) error { return f.checkPresent(file, true) }

func (f Folder) checkPresent(file string, isPlanned bool) error {
	if f.omissions == nil {
		return nil
	}
	why, hasLink := f.whyOmitted(f.Abs(file), isPlanned)
	// A link to what is omitted leads nowhere in the copy.
	if hasLink && why == "" {
		if target, err := filepath.EvalSymlinks(f.Abs(file)); err == nil {
			why, _ = f.whyOmitted(target, false)
		}
	}
	if why == "" {
		return nil
	}
	return missingError(f.Shorten(f.Abs(file)) + " is not deployed, since " + why)
}

func (f Folder) isPresent(file string) bool { return f.CheckPresent(file) == nil }

// whyOmitted asks about each folder on the way from the root too.
func (f Folder) whyOmitted(absolute string, isPlanned bool) (why string, hasLink bool) {
	relative, err := filepath.Rel(f.root, absolute)
	if err != nil || !filepath.IsLocal(relative) || relative == "." {
		return "", false
	}
	name := ""
	for step := range strings.SplitSeq(filepath.ToSlash(relative), "/") {
		name = path.Join(name, step)
		mode, err := f.modeOf(filepath.Join(f.root, name))
		switch {
		case err == nil:
		case !isPlanned:
			return "", hasLink
		case name != filepath.ToSlash(relative):
			mode = fs.ModeDir
		}
		hasLink = hasLink || mode&fs.ModeSymlink != 0
		for _, omission := range f.omissions {
			if why = omission(name, mode); why != "" {
				return why, hasLink
			}
		}
	}
	return "", hasLink
}
