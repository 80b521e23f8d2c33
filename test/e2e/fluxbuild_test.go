//go:build e2e

package e2e

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// newCheckout gives a shell a Git checkout with the files of a txtar, and the command flux.
func newCheckout(t *testing.T, file string, tools ...string) *shell {
	t.Helper()
	s := newShell(t, append(tools, "flux")...)
	s.dir, s.env = t.TempDir(), append(s.env, loopbackOnly(t)...)
	for _, file := range txtar.Parse([]byte(testkit.ReadFile(t, file))).Files {
		s.write(file.Name, string(file.Data))
	}
	s.run("git init -q -b main && git remote add origin https://git.example/deploy")
	return s
}

// fluxBuild is the command line for the Kustomization in a file.
func fluxBuild(file, name, namespace, path string) string {
	return "flux build kustomization " + name + " --dry-run -n " + namespace + " --kustomization-file " + file + " --path ./" + path
}

// canonical gives each object as JSON with sorted keys.
func canonical(t *testing.T, objects []any) string {
	t.Helper()
	var texts []string
	for _, object := range objects {
		text, err := json.Marshal(object)
		testkit.Must(t, err)
		texts = append(texts, string(text))
	}
	slices.Sort(texts)
	return strings.Join(texts, "\n")
}

func documentsIn(t *testing.T, manifests string) []any {
	t.Helper()
	documents, err := testkit.Documents([]byte(manifests))
	testkit.Must(t, err)
	return documents
}

func TestKustomizationsGiveWhatFluxBuildGives(t *testing.T) {
	s := newCheckout(t, "testdata/kustomizations.txtar")
	build := &shell{t: t, dir: root}
	build.run("go build -o " + s.bin + " ./internal/testkit/releases")
	files, err := filepath.Glob(filepath.Join(s.dir, "ks/*.yaml"))
	if err != nil || files == nil {
		t.Fatalf("there are no cases: %v", err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		var ours map[string]struct {
			Objects []any
			Fault   string
		}
		testkit.Must(t, json.Unmarshal([]byte(s.run("releases $HOME < "+file)), &ours))
		path := testkit.Get[string](documentsIn(t, testkit.ReadFile(t, file))[0], "spec", "path")
		theirs, stderr, err := s.try(fluxBuild(file, name, "flux-system", path))
		isRefused := strings.HasPrefix(name, "refused")
		if isRefused != (err != nil) || isRefused != (ours[name].Fault != "") {
			t.Errorf("%s: flux says %q, and pinfloat %q", name, stderr, ours[name].Fault)
		}
		if got, want := canonical(t, ours[name].Objects), canonical(t, documentsIn(t, theirs)); got != want || want == "" && !isRefused {
			t.Errorf("%s: pinfloat gives\n%s\nand flux\n%s", name, got, want)
		}
	}
}
