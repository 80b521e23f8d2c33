package testkit

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Tool returns a program's path, installing it if need be. root is the repository.
func Tool(ctx context.Context, root, name string) (string, error) {
	command := exec.CommandContext(ctx, filepath.Join(root, "scripts/tool"), name)
	command.Stderr = os.Stderr
	path, err := command.Output()
	return strings.TrimSpace(string(path)), err
}
