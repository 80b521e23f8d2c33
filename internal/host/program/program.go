// Package program runs the user's helm, kustomize and git.
package program

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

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

// Failure is a program that did not start or did not succeed. It leaves out the arguments, which may hold secrets.
type Failure struct {
	// Command is the program with its first argument.
	Command string
	Cause   error
	Stderr  string
}

func (f *Failure) Error() string {
	return fmt.Sprintf("%s failed: %v\n%s", f.Command, f.Cause, f.Stderr)
}

// Brief is Error without the warnings before the program's own error, and without its advice about flags.
func (f *Failure) Brief() string {
	message := f.Stderr
	if _, own, hasOwn := strings.Cut("\n"+message, "\nError: "); hasOwn {
		message, _, _ = strings.Cut(own, "\nUse --debug")
	}
	return f.Command + " failed: " + cmp.Or(message, f.Cause.Error())
}

func (f *Failure) Unwrap() error { return f.Cause }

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
		return nil, &Failure{c.Program + " " + c.Args[0], err, strings.TrimSpace(stderr.String())}
	}
	return out, nil
}
