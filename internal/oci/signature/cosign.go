package signature

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/oci/tags"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

const oldestCosign = "2.6.0"

// Cosign runs the user's program. It is safe for concurrent use, and does no work twice.
type Cosign struct {
	// Program is a path, or a name on the PATH.
	Program string

	start        sync.Once
	path, number string
	unusable     error
	// slots bounds the processes, each of which keeps a core busy.
	slots    chan struct{}
	files    parallel.Memo[[]byte]
	verdicts parallel.Memo[string]
}

// setupError is an error that the user must mend.
type setupError struct{ error }

func (setupError) Is(target error) bool { return target == lookup.ErrSetup }

func (c *Cosign) find(ctx context.Context) error {
	c.start.Do(func() {
		c.slots = make(chan struct{}, runtime.GOMAXPROCS(0))
		if err := c.identify(ctx); err != nil {
			c.unusable = fmt.Errorf("signatures need cosign %s or later, and %w; install it, "+
				"or set $COSIGN_BIN to its path", oldestCosign, err)
		}
	})
	return c.unusable
}

func (c *Cosign) identify(ctx context.Context) error {
	found, err := exec.LookPath(c.Program)
	if err != nil {
		return fmt.Errorf("%q is not found as a program", c.Program)
	}
	// It will run in a folder of its own.
	c.path, err = filepath.Abs(found)
	if err != nil {
		return err
	}
	output, err := c.run(ctx, nil, "version")
	if err != nil {
		return fmt.Errorf("%s version failed: %w", c.path, err)
	}
	stated := regexp.MustCompile(`(?i)gitVersion\W+v?(\d+\.\d+\.\d+)`).FindStringSubmatch(output)
	if stated == nil {
		return fmt.Errorf("%s does not tell its version", c.path)
	}
	c.number = stated[1]
	if tags.IsLower(c.number, oldestCosign) {
		return fmt.Errorf("%s is %s", c.path, c.number)
	}
	return nil
}

// run calls cosign in a new folder that holds only files.
// Its arguments name nothing else, so a digest is never read as a file.
func (c *Cosign) run(ctx context.Context, files map[string][]byte, args ...string) (output string, err error) {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	folder, err := os.MkdirTemp("", "pinfloat-cosign-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			return "", err
		}
	}
	command := exec.CommandContext(ctx, c.path, args...)
	command.Dir = folder
	command.WaitDelay = time.Second
	// cosign takes any flag from such a variable, also one that turns a check off.
	command.Env = slices.DeleteFunc(command.Environ(),
		func(variable string) bool { return strings.HasPrefix(strings.ToUpper(variable), "COSIGN_") })
	printed, err := command.CombinedOutput()
	return string(printed), err
}
