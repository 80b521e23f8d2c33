//go:build e2e

package e2e

import (
	"debug/elf"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

const mainJob = " -p examples/stale-digest/pinfloat.yaml < examples/stale-digest/rendered.yaml"

// withoutPinfloat is a shell in which only what the test installs can answer.
func withoutPinfloat(t *testing.T, tools ...string) *shell {
	t.Helper()
	s := newShell(t, tools...)
	testkit.Must(t, os.Remove(s.bin+"/pinfloat"))
	s.env = append(s.env, "DIST="+root+"/dist")
	return s
}

func TestReleaseArchives(t *testing.T) {
	build := exec.CommandContext(t.Context(), "make", "dist")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("make dist: %v\n%s", err, out)
	}
	s := withoutPinfloat(t, "helm4")
	s.run("cd $DIST && shasum -a 256 -c checksums.txt", ".tar.gz: OK", ".tgz: OK")
	s.run("tar xzf $DIST/pinfloat_*.tar.gz && ./pinfloat version && ./pinfloat"+mainJob, "SNAPSHOT", "Always", "!@sha256")
	if runtime.GOOS == "linux" {
		binary, err := elf.Open(s.dir + "/pinfloat")
		testkit.Must(t, err)
		defer binary.Close()
		if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			t.Error("the binary is not static")
		}
	}
	s.run("rm pinfloat && helm plugin install --verify=false $DIST/pinfloat-*.tgz && helm plugin list", "SNAPSHOT")
	s.run("helm template a examples/stale-digest/chart"+postRenderer("examples/stale-digest/pinfloat.yaml"), "Always", "!@sha256")
	s.fails("helm template ml examples/batch-ml/chart --post-renderer pinfloat", "has no repository")
}

func TestGoInstallFromAClone(t *testing.T) {
	s := withoutPinfloat(t)
	install := exec.CommandContext(t.Context(), "sh", "-ec", `git clone -q "file://$0" clone && cd clone && go install -trimpath ./cmd/pinfloat && cd .. && rm -rf clone`, root)
	install.Dir, install.Env = s.dir, append(os.Environ(), "GOBIN="+s.bin, "CGO_ENABLED=0")
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	s.run("pinfloat"+mainJob, "Always", "!@sha256")
}
