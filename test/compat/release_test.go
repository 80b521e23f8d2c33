//go:build compat

// Package compat compares today's binary with the releases.
package compat

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

const root = "../.."

var (
	// current is the path of today's binary.
	current string
	// released holds the path of each release's binary, by its commit.
	released = map[string]string{}
)

func TestMain(m *testing.M) { testkit.Main(m, buildAll) }

func buildAll(ctx context.Context, folder string) (err error) {
	for _, release := range testkit.Releases {
		released[release], err = testkit.BuildRelease(ctx, release, root, filepath.Join(folder, release))
		if err != nil {
			return err
		}
	}
	current, err = testkit.Build(ctx, root, filepath.Join(folder, "current"))
	return err
}
