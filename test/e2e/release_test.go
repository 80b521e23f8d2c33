//go:build e2e

package e2e

import (
	"debug/elf"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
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

// withGo lets a shell build with the caller's Go and its caches, and install into the shell's own PATH.
func (s *shell) withGo() *shell {
	s.t.Helper()
	out, err := exec.CommandContext(s.t.Context(), "go", "env", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
	testkit.Must(s.t, err)
	folders := strings.Fields(string(out))
	testkit.Must(s.t, os.Symlink(folders[0]+"/bin/go", s.bin+"/go"))
	// With these, the build takes what the tests have compiled already.
	s.env = append(s.env, "GOCACHE="+folders[1], "GOMODCACHE="+folders[2], "GOPROXY=off", "GOBIN="+s.bin, "GOFLAGS=-trimpath", "CGO_ENABLED=0")
	return s
}

// inClone is a shell without pinfloat, in a repository that has the files of the working tree.
func inClone(t *testing.T, tools ...string) *shell {
	t.Helper()
	s := withoutPinfloat(t, tools...).withGo()
	s.dir = t.TempDir() + "/clone"
	testkit.WriteFile(t, s.dir, ".keep", "")
	s.run("git -C " + root + " ls-files -z --cached --others --exclude-standard | tar -C " + root + " --null --ignore-failed-read -T - -c | tar x && " + startGit)
	return s
}

func TestEachPageInstallsFromAClone(t *testing.T) {
	for page, helm := range map[string]string{"docs/helm.md": "helm3", "docs/flux.md": "helm4"} {
		s := inClone(t, helm)
		s.run(commandsUnder(t, page, "Install")+"pinfloat"+mainJob, "Always", "!@sha256")
	}
}
