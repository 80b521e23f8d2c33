//go:build compat

package compat

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

func TestTheReleasesOverlayIsReadAndReplaced(t *testing.T) {
	folder := t.TempDir()
	testkit.Must(t, txtar.Write(txtar.Parse([]byte(testkit.ReadFile(t, "testdata/overlay.txtar"))), folder))
	helm, err := testkit.Tool(t.Context(), root, "helm4")
	testkit.Must(t, err)
	kustomize, err := testkit.Tool(t.Context(), root, "kustomize")
	testkit.Must(t, err)
	env := []string{
		"HELM_BIN=" + helm, "KUSTOMIZE=" + kustomize, "XDG_CACHE_HOME=" + t.TempDir(),
		"old=" + released[testkit.LastRelease], "new=" + current,
	}
	shell := func(line string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), "bash", "-euc", line)
		command.Dir, command.Env = folder, append(command.Environ(), env...)
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", line, err, out)
		}
		return string(out)
	}
	wantPins := func(when string) {
		t.Helper()
		images := strings.Fields(shell("$new images -q -o list -p /dev/null deploy"))
		if pin := "@" + testkit.Digest("a"); strings.Join(images, " ") != "r.example/plain:1"+pin+" r.example/web:1"+pin {
			t.Errorf("%s, the images are %v", when, images)
		}
	}
	const write = " overlay apps --out deploy"
	shell(`git init -q -b main && git remote add origin https://git.example/deploy
		PATH=$(dirname "$KUSTOMIZE"):$PATH $old` + write + " && cp -r deploy before")
	wantPins("in the release's overlay")

	shell("$new" + write + " && $new" + write + " --check && $new check deploy")
	wantPins("in its replacement")
	if now := testkit.ReadFile(t, filepath.Join(folder, "deploy/kustomization.yaml")); len(now) > len(testkit.ReadFile(t, folder+"/before/kustomization.yaml"))/2 {
		t.Errorf("the overlay is not replaced by a short one:\n%s", now)
	}

	// The chart cannot be had while the overlay is replaced.
	shell("cp before/* deploy && mv chart away && $new" + write + " -p pinfloat.yaml -p excused.yaml && mv away chart")
	wantPins("with the patches that were kept")
}
