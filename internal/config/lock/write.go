package lock

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Write applies each plan to its file as it is now, so what other runs wrote meanwhile stays.
// If one file cannot be written, it puts the others back.
func (plans Plans) Write(ctx context.Context) (changes []report.LockChange, err error) {
	guards, err := plans.excludeAll(ctx)
	for _, guard := range guards {
		defer guard.Close()
	}
	if err != nil {
		return nil, err
	}
	var pending []replacement
	for _, p := range plans {
		own, replacements, err := p.prepare()
		if err != nil {
			return nil, err
		}
		changes = append(changes, own...)
		pending = append(pending, replacements...)
	}
	for i := range pending {
		if err := pending[i].write(); err != nil {
			for _, written := range pending[:i] {
				err = errors.Join(err, written.undo())
			}
			return nil, err
		}
	}
	return changes, nil
}

// prepare returns the new texts of the lock file and of its sightings, where those change.
func (p Plan) prepare() (changes []report.LockChange, pending []replacement, err error) {
	path := files.FollowLinks(p.Path)
	current, err := Read(path)
	if text, _ := os.ReadFile(path); p.Conflict != nil && bytes.Equal(text, p.Conflict) {
		current, err = maps.Clone(p.Seen), nil
	}
	if err != nil {
		return nil, nil, err
	}
	if changes = p.applyTo(current); changes != nil || p.Conflict != nil {
		pending = append(pending, replacement{path: path, text: current.format()})
	}
	sightings, err := p.newSightings(current)
	if sightings != nil {
		pending = append(pending, replacement{path: SightingsPath(path), text: sightings})
	}
	return changes, pending, err
}

// excludeAll takes the guards in one order, so that two runs never wait for each other.
func (plans Plans) excludeAll(ctx context.Context) (guards map[string]*flock.Flock, err error) {
	byRealPath := map[string]string{}
	for _, p := range plans {
		byRealPath[files.RealPath(p.Path)] = files.FollowLinks(p.Path)
	}
	paths := slices.SortedFunc(maps.Keys(byRealPath), func(a, b string) int {
		return cmp.Or(cmp.Compare(filepath.Dir(a), filepath.Dir(b)), cmp.Compare(a, b))
	})
	guards = map[string]*flock.Flock{}
	for _, path := range paths {
		if guards[filepath.Dir(path)] != nil {
			continue
		}
		guard, err := exclude(ctx, path)
		if err != nil {
			return guards, cannotWrite(byRealPath[path], err)
		}
		guards[guard.Path()] = guard
	}
	return guards, nil
}

func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write the lock file %s: %w", path, err)
}

// replacement is a file's new text. former is its old one, and isNew says that it had none.
type replacement struct {
	path         string
	text, former []byte
	isNew        bool
}

func (r *replacement) write() (err error) {
	r.former, err = os.ReadFile(r.path)
	r.isNew = errors.Is(err, os.ErrNotExist)
	if err == nil || r.isNew {
		err = files.Replace(r.path, r.text)
	}
	return cannotWrite(r.path, err)
}

func (r *replacement) undo() error {
	if r.isNew {
		return os.Remove(r.path)
	}
	return cannotWrite(r.path, files.Replace(r.path, r.former))
}

// exclude keeps other runs from writing path. The file itself is replaced, so
// cannot hold the lock; its folder can, where the system allows that.
func exclude(ctx context.Context, path string) (*flock.Flock, error) {
	const retry = 10 * time.Millisecond
	if runtime.GOOS != "windows" {
		folder := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
		if _, err := folder.TryLockContext(ctx, retry); err == nil || ctx.Err() != nil {
			return folder, err
		}
	}
	beside := flock.New(path + ".guard")
	_, err := beside.TryLockContext(ctx, retry)
	return beside, err
}
