//go:build compat

// Package compat compares today's binary with the last release.
package compat

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

const root = "../.."

// The paths of the two binaries.
var released, current string

func TestMain(m *testing.M) {
	code, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func buildAndRun(m *testing.M) (code int, err error) {
	folder, err := os.MkdirTemp("", "pinfloat-compat-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	released, err = testkit.BuildRelease(context.Background(), root, filepath.Join(folder, "released"))
	if err != nil {
		return 0, err
	}
	current, err = testkit.Build(context.Background(), root, filepath.Join(folder, "current"))
	if err != nil {
		return 0, err
	}
	return m.Run(), nil
}
