//go:build compat

// Package compat compares today's binary with the last release.
package compat

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

const root = "../.."

// The paths of the two binaries.
var released, current string

func TestMain(m *testing.M) { testkit.Main(m, buildBoth) }

func buildBoth(ctx context.Context, folder string) (err error) {
	released, err = testkit.BuildRelease(ctx, root, filepath.Join(folder, "released"))
	if err != nil {
		return err
	}
	current, err = testkit.Build(ctx, root, filepath.Join(folder, "current"))
	return err
}
