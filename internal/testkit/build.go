package testkit

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The released commits, whose behaviour later ones must keep.
const (
	FirstRelease  = "0132aa6"
	SecondRelease = "234d291"
	LastRelease   = "a5e2ec0"
)

// Releases lists them, oldest first.
var Releases = []string{FirstRelease, SecondRelease, LastRelease}

// Build compiles the source tree at root into folder, and returns the binary's path.
func Build(ctx context.Context, root, folder string) (string, error) {
	binary := filepath.Join(folder, "pinfloat")
	return binary, runIn(ctx, root, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags", "-s -w", "-o", binary,
		"./cmd/pinfloat")
}

// BuildRelease is Build for a released commit of the repository at root.
func BuildRelease(ctx context.Context, release, root, folder string) (string, error) {
	source := filepath.Join(folder, "source")
	archive := filepath.Join(folder, "source.tar")
	if err := os.MkdirAll(source, 0o755); err != nil {
		return "", err
	}
	if err := runIn(ctx, root, "git", "archive", "--output", archive, release); err != nil {
		return "", fmt.Errorf("the clone must have the commit %s: %w", release, err)
	}
	if err := runIn(ctx, source, "tar", "-xf", archive); err != nil {
		return "", err
	}
	return Build(ctx, source, folder)
}

// Main is TestMain for tests that need binaries, which build puts in a folder that lasts for the run.
func Main(m *testing.M, build func(ctx context.Context, folder string) error) {
	code, err := buildAndRun(m, build)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func buildAndRun(m *testing.M, build func(ctx context.Context, folder string) error) (code int, err error) {
	folder, err := os.MkdirTemp("", "pinfloat-test-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	if err := build(context.Background(), folder); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func runIn(ctx context.Context, folder, program string, args ...string) error {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = folder
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", program, args[0], err, out)
	}
	return nil
}
