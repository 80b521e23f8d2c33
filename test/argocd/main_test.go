// Package argocd tests the installed plugin under the real argocd-cmp-server, rendered releases against the repo-server,
// and both under a whole Argo CD. It is a module of its own, to keep Argo CD's dependencies out of pinfloat's.
package argocd

import (
	"context"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// programsVariable gives programs to a test that runs again in a network of its own, where it could fetch nothing.
const programsVariable = "PINFLOAT_TEST_PROGRAMS"

// programs is the folder of pinfloat, its test helper and Argo CD's servers.
var programs = os.Getenv(programsVariable)

func TestMain(m *testing.M) {
	if programs == "" {
		var err error
		if programs, err = os.MkdirTemp("", "programs"); err != nil {
			log.Fatal(err)
		}
		defer os.RemoveAll(programs)
		build(".", "./servers")
		build("../..", "./cmd/pinfloat", "./internal/testkit/releases")
	}
	m.Run()
}

func build(folder string, packages ...string) {
	command := exec.CommandContext(context.Background(), "go", append([]string{"build", "-o", programs}, packages...)...)
	command.Dir, command.Stderr = folder, os.Stderr
	if err := command.Run(); err != nil {
		log.Panic(err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stderr = dir, os.Stderr
	out, err := command.Output()
	must(t, err)
	return strings.TrimSpace(string(out))
}

// tool fails the test if the program cannot be had.
func tool(t *testing.T, name string) string {
	t.Helper()
	return run(t, "../..", "scripts/tool", name)
}
