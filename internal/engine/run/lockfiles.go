package run

import (
	"errors"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/config/lock"
)

// lockFiles holds those that a run has read.
type lockFiles struct {
	// entries is by path. paths holds, by a file's real path, the one spelling of it that the run uses.
	entries map[string]lock.Entries
	paths   map[string]string
	// conflicts holds the text of each file whose merge conflict has been solved.
	conflicts map[string][]byte
	mergeBase func(path string) []byte
}

func newLockFiles(mergeBase func(path string) []byte) *lockFiles {
	return &lockFiles{map[string]lock.Entries{}, map[string]string{}, map[string][]byte{}, mergeBase}
}

// open reads a file once, and returns the run's path for it.
func (l *lockFiles) open(path string) (string, error) {
	target := files.RealPath(path)
	if known, isOpen := l.paths[target]; isOpen {
		return known, nil
	}
	entries, err := lock.Read(path)
	if errors.Is(err, lock.ErrConflict) && l.mergeBase != nil {
		var mended lock.Mended
		mended, err = lock.Mend(path, l.mergeBase(path))
		entries, l.conflicts[path] = mended.Entries, mended.Text
	}
	if err == nil {
		l.paths[target], l.entries[path] = path, entries
	}
	return path, err
}
