//go:build e2e

// Package e2e runs the built binary under the real hosts.
package e2e

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// root is the repository, and binFolder holds the binary under test.
var root, binFolder string

// builtVariable gives binFolder to a test that runs again in the node's sandbox, where nothing can be built.
const builtVariable = "PINFLOAT_TEST_BUILT"

func isInSandbox() bool { return os.Getenv(builtVariable) != "" }

func TestMain(m *testing.M) { testkit.Main(m, buildBinary) }

func buildBinary(ctx context.Context, folder string) (err error) {
	root, err = filepath.Abs("../..")
	if err != nil {
		return err
	}
	if isInSandbox() {
		binFolder = os.Getenv(builtVariable)
		return nil
	}
	binFolder = folder
	_, err = testkit.Build(ctx, root, folder)
	return err
}

// tool fails the test if the program cannot be had. It never skips.
func tool(t *testing.T, name string) string {
	t.Helper()
	path, err := testkit.Tool(t.Context(), root, name)
	testkit.Must(t, err)
	return path
}

// shell runs command lines as a user would: in a copy of the examples, with a home of its own.
type shell struct {
	t        *testing.T
	dir, bin string
	env      []string
}

// newShell puts pinfloat and tools on the PATH.
func newShell(t *testing.T, tools ...string) *shell {
	t.Helper()
	s := &shell{t: t, dir: t.TempDir(), bin: t.TempDir()}
	testkit.Must(t, os.CopyFS(filepath.Join(s.dir, "examples"), os.DirFS(filepath.Join(root, "examples"))))
	testkit.Must(t, os.Symlink(filepath.Join(binFolder, "pinfloat"), filepath.Join(s.bin, "pinfloat")))
	s.add(tools...)
	s.env = []string{"HOME=" + t.TempDir(), "PATH=" + s.bin + ":/usr/bin:/bin"}
	return s
}

// add puts tools on the PATH. A name there lacks its version: helm3 is helm.
func (s *shell) add(tools ...string) {
	s.t.Helper()
	for _, name := range tools {
		testkit.Must(s.t, os.Symlink(tool(s.t, name), filepath.Join(s.bin, strings.TrimRight(name, "234"))))
	}
}

func (s *shell) write(name, text string) { testkit.WriteFile(s.t, s.dir, name, text) }

func (s *shell) try(line string) (stdout, stderr string, err error) {
	command := exec.CommandContext(s.t.Context(), "bash", "-euo", "pipefail", "-c", line)
	var out, errOut bytes.Buffer
	command.Dir, command.Env, command.Stdout, command.Stderr = s.dir, s.env, &out, &errOut
	err = command.Run()
	return out.String(), errOut.String(), err
}

// run wants line to succeed, and its output to hold each of wanted. One that starts with ! must be absent.
func (s *shell) run(line string, wanted ...string) string {
	s.t.Helper()
	stdout, stderr, err := s.try(line)
	if err != nil {
		s.t.Fatalf("%s: %v\n%s%s", line, err, stdout, stderr)
	}
	s.want(line, stdout, wanted)
	return stdout
}

// fails wants line to fail with an empty stdout, and its stderr to hold each of wanted.
func (s *shell) fails(line string, wanted ...string) {
	s.t.Helper()
	stdout, stderr, err := s.try(line)
	if err == nil || strings.TrimSpace(stdout) != "" {
		s.t.Fatalf("%s: want a failure and no output, got %v\n%s%s", line, err, stdout, stderr)
	}
	s.want(line, stderr, wanted)
}

func (s *shell) want(line, got string, wanted []string) {
	s.t.Helper()
	for _, want := range wanted {
		if text, absent := strings.CutPrefix(want, "!"); strings.Contains(got, text) == absent {
			s.t.Fatalf("%s: want %q in\n%s", line, want, got)
		}
	}
}

func (s *shell) eventually(line string) {
	s.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		_, stderr, err := s.try(line)
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("%s never succeeded: %s", line, stderr)
		}
	}
}

// serve starts a server and waits until ready succeeds. Cleanups stop servers in reverse order.
func (s *shell) serve(ready, name string, args ...string) {
	s.t.Helper()
	logFile, err := os.Create(filepath.Join(s.dir, name+".log"))
	testkit.Must(s.t, err)
	server := exec.CommandContext(context.WithoutCancel(s.t.Context()), tool(s.t, name), args...)
	server.Dir, server.Env, server.Stdout, server.Stderr = s.dir, s.env, logFile, logFile
	testkit.Must(s.t, server.Start())
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	s.t.Cleanup(func() {
		if err := server.Process.Signal(syscall.SIGKILL); err != nil {
			s.t.Errorf("%s ended early:\n%s", name, testkit.ReadFile(s.t, logFile.Name()))
		}
		<-exited
		testkit.Must(s.t, logFile.Close())
	})
	alive := fmt.Sprint("kill -0 ", server.Process.Pid)
	s.eventually(fmt.Sprintf("! %s || { %s; }", alive, ready))
	s.run(alive)
}

// freePorts holds all the ports open at once, so that they differ.
func freePorts(t *testing.T, count int) (ports []string) {
	t.Helper()
	for range count {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		testkit.Must(t, err)
		defer listener.Close()
		_, port, err := net.SplitHostPort(listener.Addr().String())
		testkit.Must(t, err)
		ports = append(ports, port)
	}
	return ports
}

// withEachHelm runs test under Helm 3, and under Helm 4 with the plugin installed.
func withEachHelm(t *testing.T, test func(s *shell, version string), tools ...string) {
	t.Helper()
	for _, version := range []string{"3", "4"} {
		t.Run("Helm"+version, func(t *testing.T) {
			s := newShell(t, append(tools, "helm"+version)...)
			s.run("helm version --short", "v"+version+".")
			if version == "4" {
				s.run("pinfloat helm-plugin install")
			}
			test(s, version)
		})
	}
}

func postRenderer(policy string) string {
	return " --post-renderer pinfloat --post-renderer-args --policy=" + policy
}
