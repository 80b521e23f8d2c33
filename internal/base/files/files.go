// Package files replaces a file whole, and finds where a path leads.
package files

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

// Replace gives a file its new text at once. A file that is there keeps its mode.
func Replace(path string, text []byte) error {
	_, err := os.Stat(path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err := atomic.WriteFile(path, bytes.NewReader(text)); err != nil || !isNew {
		return err
	}
	// A new file would keep the private mode of a temporary one.
	return os.Chmod(path, 0o644)
}

// IsWithin reports a path that is a folder, or below it. Both must be clean and absolute.
func IsWithin(path, folder string) bool {
	const separator = string(filepath.Separator)
	return strings.HasPrefix(path+separator, strings.TrimSuffix(folder, separator)+separator)
}

// RealPath is the same for all paths of one file, which need not exist yet.
func RealPath(path string) string {
	path = FollowLinks(path)
	// The working folder may itself be reached by a link.
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	absolute = FollowLinks(absolute)
	// A folder on the way may be missing too, below one that is a link.
	folder := filepath.Dir(absolute)
	if _, err := os.Lstat(folder); errors.Is(err, fs.ErrNotExist) && folder != absolute {
		return filepath.Join(RealPath(folder), filepath.Base(absolute))
	}
	return absolute
}

// FollowLinks returns the file that writing to path would write, which need not exist yet.
func FollowLinks(path string) string {
	// The bound is the kernel's. Reading a path with more links fails.
	const maxLinks = 40
	for range maxLinks {
		folder, name := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(folder + "."); err == nil {
			path = filepath.Join(resolved, name)
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		// Join would drop a .. that follows a link.
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + string(filepath.Separator) + target
		}
		path = target
	}
	return path
}
