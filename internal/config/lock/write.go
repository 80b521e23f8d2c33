package lock

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"github.com/pinfloat/pinfloat/pkg/report"
)

// Write applies the plan to the file as it is now, so what other runs wrote meanwhile stays.
func (p Plan) Write(ctx context.Context, path string) ([]report.LockChange, error) {
	path = followLinks(path)
	guard, err := exclude(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("cannot write the lock file %s: %w", path, err)
	}
	defer guard.Close()
	current, err := Read(path)
	if err != nil {
		return nil, err
	}
	changes := p.applyTo(current)
	if changes == nil {
		return nil, nil
	}
	if err := replace(path, current.format()); err != nil {
		return nil, fmt.Errorf("cannot write the lock file %s: %w", path, err)
	}
	return changes, nil
}

// followLinks returns the file that writing to path would write, which need not exist yet.
func followLinks(path string) string {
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

func replace(path string, data []byte) error {
	_, statErr := os.Stat(path)
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil || !errors.Is(statErr, os.ErrNotExist) {
		return err
	}
	// A new file would keep the private mode of a temporary one.
	return os.Chmod(path, 0o644)
}
