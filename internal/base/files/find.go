package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// FirstIn returns the first of some names that a folder has, or "".
func FirstIn(folder string, names ...string) string {
	for _, name := range names {
		// A broken link or an unreadable file must fail later, not be passed over.
		if _, err := os.Lstat(filepath.Join(folder, name)); !errors.Is(err, fs.ErrNotExist) {
			return name
		}
	}
	return ""
}

// FindUpwards returns the path of the nearest file with one of these names, or "". It looks in the working
// folder, and in each parent up to the top of the Git checkout, if there is one.
func FindUpwards(names ...string) string {
	if name := FirstIn(".", names...); name != "" {
		return name
	}
	folder := "."
	for range depthInCheckout() {
		folder = filepath.Join(folder, "..")
		if name := FirstIn(folder, names...); name != "" {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// depthInCheckout counts the folders from the top of the Git checkout down to the working folder.
// It is 0 outside a checkout. To ask Git itself would take as long as a small run does.
func depthInCheckout() int {
	for folder, depth := RealPath("."), 0; ; folder, depth = filepath.Dir(folder), depth+1 {
		// In a worktree or a submodule, this is a file.
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return depth
		}
		if filepath.Dir(folder) == folder {
			return 0
		}
	}
}
