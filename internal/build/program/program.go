// Package program runs the user's helm and git. It is also the one way by which their messages,
// and kustomize's, reach the user.
package program

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Helm is the program to run for it: $HELM_BIN, else helm on the PATH.
func Helm() string { return cmp.Or(os.Getenv("HELM_BIN"), "helm") }

// Call is one run of a program. No shell reads its arguments.
type Call struct {
	Program string
	Args    []string
	// Folder is the working folder. The default is pinfloat's own.
	Folder string
	// Env is added to pinfloat's own variables.
	Env   []string
	Stdin []byte
}

// Output returns what the program prints. Its error is a Failure.
func (c Call) Output(ctx context.Context) ([]byte, error) {
	command := exec.CommandContext(ctx, c.Program, c.Args...)
	// A relative path must not name a file in the app's folder.
	if absolute, err := filepath.Abs(command.Path); err == nil {
		command.Path = absolute
	}
	command.Dir = c.Folder
	command.Env = append(os.Environ(), c.Env...)
	if c.Stdin != nil {
		command.Stdin = bytes.NewReader(c.Stdin)
	}
	// What the program started may outlive it, and keep its output open.
	command.WaitDelay = time.Second
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return nil, NewFailure(c.Program+" "+c.Args[0], stderr.String(), err)
	}
	return out, nil
}
