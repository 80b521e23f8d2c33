//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/signing"
)

func podWith(image string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{image: "` + image + `"}]}}` + "\n"
}

// process prepares pinfloat in a new folder that holds a policy and pod.yaml.
func process(t *testing.T, policy, image string, args ...string) (*exec.Cmd, *bytes.Buffer) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "pinfloat", args...)
	command.Dir = t.TempDir()
	command.Env = []string{"HOME=" + command.Dir, "GORACE=" + os.Getenv("GORACE")}
	testkit.WriteFile(t, command.Dir, "pinfloat.yaml", policy)
	testkit.WriteFile(t, command.Dir, "pod.yaml", podWith(image))
	var stderr bytes.Buffer
	command.Stderr = &stderr
	return command, &stderr
}

func wantExit(t *testing.T, command *exec.Cmd, stderr *bytes.Buffer, code int, message string) {
	t.Helper()
	if got := command.ProcessState.ExitCode(); got != code || !strings.Contains(stderr.String(), message) {
		t.Errorf("%v: got exit %d and %q, want %d and %q", command.Args, got, stderr, code, message)
	}
}

func TestUnwritableOutputFails(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	testkit.Must(t, err)
	defer full.Close()
	reader, closedPipe, err := os.Pipe()
	testkit.Must(t, err)
	defer closedPipe.Close()
	testkit.Must(t, reader.Close())
	for _, stdout := range []*os.File{full, closedPipe} {
		for _, args := range []string{"pod.yaml", "diff pod.yaml", "images pod.yaml", "init pod.yaml", "check -o json pod.yaml", "lock pod.yaml", "schema", "version"} {
			command, stderr := process(t, "images: [{match: a}]", "a:1", strings.Fields(args)...)
			command.Stdout = stdout
			_ = command.Run()
			wantExit(t, command, stderr, exitManifests, "cannot write the output")
		}
	}
}

func TestStartedProgramsStillDieOfAClosedPipe(t *testing.T) {
	for args, code := range map[string]int{"argocd generate": exitManifests, "helm-plugin install": exitUsage, "helm-plugin uninstall": exitUsage} {
		command, stderr := process(t, "", "a", strings.Fields(args)...)
		testkit.WriteFile(t, command.Dir, "Chart.yaml", "")
		helm := testkit.WriteFile(t, command.Dir, "helm", "#!/bin/sh\nkill -PIPE $$\n")
		testkit.Must(t, os.Chmod(helm, 0o755))
		command.Env = append(command.Env, "HELM_BIN="+helm)
		_ = command.Run()
		wantExit(t, command, stderr, code, "signal: broken pipe")
	}
}

func TestInputPastTheLimitIsRefused(t *testing.T) {
	command, stderr := process(t, "", "a", "pod.yaml")
	testkit.Must(t, os.Truncate(filepath.Join(command.Dir, "pod.yaml"), streams.MaxInputBytes+1))
	_ = command.Run()
	wantExit(t, command, stderr, exitManifests, "limit of 512 MiB")
}

func TestInterruptLeavesTheLockFile(t *testing.T) {
	asked := make(chan struct{}, 1)
	registry := testkit.NewRegistry(t, false, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		select {
		case asked <- struct{}{}:
		default:
		}
		<-r.Context().Done()
	})
	command, stderr := process(t, "images: [{match: '*', mode: pin}]", registry.Host+"/a:1", "lock", "--update", "pod.yaml")
	old := "apiVersion: pinfloat.dev/v1\nkind: Lock\nimages:\n  " + registry.Host + "/a:1: " + testkit.Digest("a") + "\n"
	lockFile := testkit.WriteFile(t, command.Dir, "pinfloat.lock", old)
	testkit.Must(t, command.Start())
	<-asked
	testkit.Must(t, command.Process.Signal(os.Interrupt))
	_ = command.Wait()
	wantExit(t, command, stderr, exitInterrupted, "interrupted")
	if got := testkit.ReadFile(t, lockFile); got != old {
		t.Errorf("the lock file became %q", got)
	}
}

// The proxy is the test's own registry, so the made-up host is never looked up.
func TestProxyVariablesAreHonoured(t *testing.T) {
	proxy := testkit.NewRegistry(t, false, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodConnect {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
	digest := proxy.Push(t, "a:1")
	command, stderr := process(t, "images: [{match: '*', mode: pin, resolve: live}]\nregistries: [{host: registry.invalid, insecure: true}]", "registry.invalid/a:1", "pod.yaml")
	command.Env = append(command.Env, "HTTP_PROXY="+proxy.Server.URL, "HTTPS_PROXY="+proxy.Server.URL)
	if out, err := command.Output(); err != nil || !strings.Contains(string(out), digest) || proxy.Count("CONNECT", "") == 0 {
		t.Errorf("got %q, %v, %s", out, err, stderr)
	}
}

// onTerminal runs the command, and returns all that it showed.
func onTerminal(t *testing.T, command *exec.Cmd) []byte {
	t.Helper()
	command.Stderr = nil
	terminal, err := pty.Start(command)
	testkit.Must(t, err)
	// Reading ends in an error when the process closes its side.
	screen, _ := io.ReadAll(terminal)
	_ = command.Wait()
	testkit.Must(t, terminal.Close())
	return screen
}

func TestOnATerminal(t *testing.T) {
	registry := testkit.NewRegistry(t, false, nil)
	registry.Push(t, "a:1")
	for _, c := range []struct{ args, env, want, unwanted string }{
		{"", "", "Usage:", "apiVersion"},
		{"diff pod.yaml", "", "\x1b[32m+{apiVersion", "Asking"},
		{"diff pod.yaml", "NO_COLOR=1", "\n+{apiVersion", "\x1b"},
		{"verify pod.yaml", "", "Asking registries: 0 of 1 images\r\x1b[K", "error"},
	} {
		command, _ := process(t, "images: [{match: '*'}]", registry.Host+"/a:1", strings.Fields(c.args)...)
		command.Env = append(command.Env, c.env)
		screen := onTerminal(t, command)
		if !bytes.Contains(screen, []byte(c.want)) || bytes.Contains(screen, []byte(c.unwanted)) {
			t.Errorf("%q %s: got %q", c.args, c.env, screen)
		}
	}
}

func TestSignatureChecksShowProgress(t *testing.T) {
	registry := testkit.NewRegistry(t, false, nil)
	digest := registry.Push(t, "a:1")
	signer := signing.NewSigner()
	registry.AddToTag(t, "a", digest, ".sig", signer.Payload(digest))
	command, _ := process(t, "signatures: [{match: '*', key: cosign.pub}]", registry.Host+"/a@"+digest, "verify", "pod.yaml")
	testkit.WriteFile(t, command.Dir, "cosign.pub", string(signer.PublicKey()))
	command.Env = append(command.Env, "PATH="+os.Getenv("PATH"))
	// One look-up is for the image, and one for its signature.
	if screen := onTerminal(t, command); !bytes.Contains(screen, []byte("1 of 2")) || !bytes.Contains(screen, []byte("images verified: 1")) {
		t.Errorf("got %q", screen)
	}
}

func TestWarningsReachTheTerminalPastHelm(t *testing.T) {
	for args, want := range map[string]int{"--helm4-plugin": 1, "--helm4-plugin --log=/dev/tty": 1, "--helm4-plugin -q": 0, "--log=/dev/tty": 1, "": 0} {
		for _, hasTerminal := range []bool{true, false} {
			command, stderr := process(t, "images: [{match: unused}]", "a:1", strings.Fields(args)...)
			var stdout bytes.Buffer
			command.Stdin = strings.NewReader(podWith("a:1"))
			command.Stdout = &stdout
			screen := runInOwnSession(t, command, hasTerminal)
			wantExit(t, command, stderr, exitOK, "")
			if stdout.String() != podWith("a:1") || hasTerminal && strings.Count(screen, "[unused-rule]") != want {
				t.Errorf("%q: got %q, and on the terminal %q", args, &stdout, screen)
			}
		}
	}
}

// runInOwnSession returns what the command wrote to its controlling terminal, which is none of its streams.
func runInOwnSession(t *testing.T, command *exec.Cmd, hasTerminal bool) string {
	t.Helper()
	terminal, device, err := pty.Open()
	testkit.Must(t, err)
	defer terminal.Close()
	const firstExtraFile = 3
	command.ExtraFiles = []*os.File{device}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: hasTerminal, Ctty: firstExtraFile}
	testkit.Must(t, command.Start())
	testkit.Must(t, device.Close())
	// Reading ends in an error when the process closes its side.
	screen, _ := io.ReadAll(terminal)
	_ = command.Wait()
	return string(screen)
}

func TestRenderingShowsProgress(t *testing.T) {
	command, _ := process(t, "checks: {release-not-rendered: off}", "", "check", "--render", "apps.yaml")
	app := "---\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s}}\n"
	testkit.WriteFile(t, command.Dir, "apps.yaml", fmt.Sprintf(app+app, "a", "b"))
	if screen := onTerminal(t, command); !bytes.Contains(screen, []byte("Rendering: 1 of 2 releases")) {
		t.Errorf("got %q", screen)
	}
}
