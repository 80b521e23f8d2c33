//go:build e2e

package e2e

import (
	"encoding/json"
	"path/filepath"
	"regexp"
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
	testkit.Must(t, txtar.Write(txtar.Parse([]byte(testkit.ReadFile(t, file))), s.dir))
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

// deployWithFlux follows a Kustomization down with flux build, and returns the objects with those of each chart.
func deployWithFlux(s *shell, kustomization any) (objects []any) {
	write := func(name string, value any) {
		text, err := json.Marshal(value)
		testkit.Must(s.t, err)
		s.write(name, string(text))
	}
	write("controller/kustomization.json", kustomization)
	name := testkit.Get[string](kustomization, "metadata", "name")
	built := s.run(fluxBuild("controller/kustomization.json", name, "flux-system", testkit.Get[string](kustomization, "spec", "path")))
	for _, object := range documentsIn(s.t, built) {
		switch kind := testkit.Get[string](object, "kind"); {
		case kind == "Kustomization" && testkit.Get[string](object, "metadata", "name") != name:
			objects = append(objects, deployWithFlux(s, object)...)
		case kind == "HelmRelease":
			write("controller/values.json", testkit.Get[map[string]any](object, "spec", "values"))
			manifests := s.run("helm template web chart -n shop -f controller/values.json")
			for _, entry := range testkit.Get[[]any](object, "spec", "postRenderers") {
				postRenderer := testkit.Get[map[string]any](entry, "kustomize")
				postRenderer["resources"] = []string{"all.yaml"}
				write("controller/kustomization.yaml", postRenderer)
				s.write("controller/all.yaml", manifests)
				// kubectl has an older kustomize than pinfloat, as an older helm-controller does.
				manifests = s.run("kubectl kustomize controller")
			}
			objects = append(objects, documentsIn(s.t, manifests)...)
		case kind != "Kustomization" && kind != "GitRepository":
			objects = append(objects, object)
		}
	}
	return objects
}

func TestOneComponentPinsAWholeClusterUnderFluxBuild(t *testing.T) {
	s := newCheckout(t, "testdata/cluster.txtar", "helm4", "kubectl")
	deployed := func() string {
		return canonical(t, deployWithFlux(s, documentsIn(t, testkit.ReadFile(t, s.dir+"/clusters/prod/sync.yaml"))[1]))
	}
	before := deployed()
	printed := s.run("pinfloat overlay clusters/prod --component pins/prod", "clusters/prod/sync.yaml")
	s.fails("pinfloat check clusters/prod >&2", "release-not-rewritten")
	s.run("cat >> clusters/prod/sync.yaml <<'END'\n" + printed[strings.LastIndex(printed, "  components"):] + "END")
	s.run("pinfloat check --strict clusters/prod && pinfloat overlay clusters/prod --component pins/prod --check")

	after, pin := deployed(), "@"+testkit.Digest("a")
	images := regexp.MustCompile(`r\.example/[^"\\]*`).FindAllString(after, -1)
	if len(images) != 11 || slices.ContainsFunc(images, func(image string) bool { return !strings.HasSuffix(image, pin) }) {
		t.Errorf("the images are %v", images)
	}
	// Nothing else differs, but for the policy's defaults.
	others := strings.NewReplacer(pin, "", `"imagePullPolicy":"IfNotPresent",`, "", `"completions":1,"parallelism":1,`, "")
	if others.Replace(after) != before {
		t.Errorf("the cluster had\n%s\nand has\n%s", before, after)
	}
}
