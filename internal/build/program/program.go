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
	"regexp"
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
	// IsDetached keeps the program, and all that it starts, away from the user's terminal.
	IsDetached bool
	// Progress is called whenever the program writes to stderr. It may be nil.
	Progress func()
}

// messages collects a program's stderr.
type messages struct {
	text     bytes.Buffer
	progress func()
}

func (m *messages) Write(data []byte) (int, error) {
	if m.progress != nil {
		m.progress()
	}
	return m.text.Write(data)
}

// String leaves out the lines of a progress display, which write over themselves.
func (m *messages) String() string {
	return regexp.MustCompile(`.*\r[^\n].*\n?`).ReplaceAllString(m.text.String(), "")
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
	if c.IsDetached {
		detach(command)
	}
	stderr := messages{progress: c.Progress}
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return nil, NewFailure(c.Program+" "+c.Args[0], stderr.String(), err)
	}
	return out, nil
}
