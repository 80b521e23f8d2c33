//go:build corpus

package corpus

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/render"
)

// everyEdit asks for each kind of edit that the filter makes.
var everyEdit = `guard: true
images: [{match: "docker.io/{bitnami,grafana}/**", digest: ` + testkit.Digest("a") + `}, {match: "**:*"}]
mirrors: [{from: "*", to: "mirror.example/{registry}", pullSecret: mirror}]
jobs: [{onChange: rename}]
checks: {job-awaited: off, image-unreached: off}
`

const verbatimRelease = `{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: own}, spec: {url: "https://git.example/deploy"}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: verbatim},
  spec: {test: {enable: true}, chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: own}}}}}
`

// withoutCRDs leaves out what holds no image, and would take most of kustomize's time.
func (c chart) withoutCRDs() (text []byte) {
	for _, document := range yamledit.Split(c.text) {
		if manifest.CRDIdentity(document) == nil {
			text = append(text, document.Text...)
		}
	}
	return text
}

func kustomizeBuild(t *testing.T, folder string) ([]byte, error) {
	return exec.CommandContext(t.Context(), "kustomize", "build", folder).Output()
}

// asHelmSplits reads each document without the line break before the next marker, as helm-controller 1.6.2 does.
func asHelmSplits(t *testing.T, text []byte) []byte {
	var all []*kyaml.RNode
	for _, document := range regexp.MustCompile(`(?:^|\s*\n)---\s*`).Split(string(text), -1) {
		objects, err := kio.ParseAll(document)
		testkit.Must(t, err)
		all = append(all, objects...)
	}
	joined, err := kio.StringAll(all)
	testkit.Must(t, err)
	return []byte(joined)
}

// kustomized passes manifests through a kustomization, as helm-controller does.
func kustomized(t *testing.T, manifests []byte, kustomization map[string]any) ([]byte, error) {
	folder := t.TempDir()
	kustomization["resources"] = []string{"all.yaml"}
	text, err := json.Marshal(kustomization)
	testkit.Must(t, err)
	testkit.WriteFile(t, folder, "kustomization.yaml", string(text))
	testkit.WriteFile(t, folder, "all.yaml", string(manifests))
	return kustomizeBuild(t, folder)
}

// sortedObjects takes the postRenderers out of the test's own HelmRelease, and returns that entry too.
func sortedObjects(t *testing.T, manifests []byte) (objects []string, postRenderer map[string]any) {
	documents, err := testkit.Documents(manifests)
	testkit.Must(t, err)
	for _, document := range documents {
		if entries := testkit.Get[[]any](document, "spec", "postRenderers"); entries != nil {
			postRenderer = testkit.Get[map[string]any](entries[0], "kustomize")
			delete(testkit.Get[map[string]any](document, "spec"), "postRenderers")
		}
		text, err := json.Marshal(document)
		testkit.Must(t, err)
		objects = append(objects, string(text))
	}
	slices.Sort(objects)
	return objects, postRenderer
}

// Each chart's objects stand twice in the folder: as they are, and in a release of a chart that prints them.
func TestAnOverlayGivesWhatTheFilterGives(t *testing.T) {
	path := os.Getenv("PATH")
	for _, name := range []string{"helm4", "kustomize"} {
		tool, err := testkit.Tool(t.Context(), "../..", name)
		testkit.Must(t, err)
		path = filepath.Dir(tool) + string(os.PathListSeparator) + path
	}
	// t.Setenv would keep the charts from running in parallel. No other test here starts a program.
	testkit.Must(t, os.Setenv("PATH", path))
	var refused, patched atomic.Int32
	all := charts(t)
	t.Cleanup(func() {
		t.Logf("%d charts: kustomize itself refuses %d, and %d releases got patches", len(all), refused.Load(), patched.Load())
		if int(patched.Load()) < len(all)/2 {
			t.Error("too few releases got patches")
		}
	})
	for _, c := range all {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			switch isRefused, isPatched := c.compareOverlay(t); {
			case isRefused:
				refused.Add(1)
			case isPatched:
				patched.Add(1)
			}
		})
	}
}

func (c chart) compareOverlay(t *testing.T) (isRefused, isPatched bool) {
	root, text := t.TempDir(), c.withoutCRDs()
	for name, content := range map[string]string{
		"apps/kustomization.yaml": "resources: [all.yaml, release.yaml]", "apps/all.yaml": string(text), "apps/release.yaml": verbatimRelease,
		"chart/Chart.yaml": "{apiVersion: v2, name: verbatim, version: 1.0.0}", "chart/all.txt": string(text),
		"chart/templates/all.yaml": `{{ .Files.Get "all.txt" }}`,
	} {
		testkit.WriteFile(t, root, name, content)
	}
	git := exec.CommandContext(t.Context(), "sh", "-c", "git init -q && git remote add origin https://git.example/deploy")
	git.Dir = root
	testkit.Must(t, git.Run())
	folder, err := kustomizeBuild(t, filepath.Join(root, "apps"))
	if err != nil {
		return true, false
	}
	update, err := render.Overlay(t.Context(), render.Options{Layers: []render.Layer{{Name: "policy", Text: []byte(everyEdit)}}}, render.OverlayOptions{
		Folder: filepath.Join(root, "apps"), Out: filepath.Join(root, "deploy"),
		ReleaseOptions: render.ReleaseOptions{Checkout: root, Cache: t.TempDir(), Offline: true},
	})
	if err != nil {
		t.Fatalf("%v: %v", err, update.Findings)
	}
	testkit.Must(t, update.Write())
	built, err := kustomizeBuild(t, filepath.Join(root, "deploy"))
	testkit.Must(t, err)
	got, postRenderer := sortedObjects(t, built)
	filtered, _ := c.run(t, everyEdit, folder, pipeline.Options{Within: pipeline.GitOps})
	if want, _ := sortedObjects(t, filtered); !slices.Equal(got, want) {
		t.Error("the overlay's objects differ from the filter's")
	}
	text = asHelmSplits(t, text)
	filtered, _ = c.run(t, everyEdit, text, pipeline.Options{Within: pipeline.GitOps, Namespace: "default"})
	if postRenderer == nil {
		if !bytes.Equal(filtered, text) {
			t.Error("the release has no patches, and the filter changes it")
		}
		return false, false
	}
	released, err := kustomized(t, text, postRenderer)
	testkit.Must(t, err)
	want, err := kustomized(t, filtered, map[string]any{})
	testkit.Must(t, err)
	if !bytes.Equal(released, want) {
		t.Error("the release's objects differ from the filter's")
	}
	if strings.Contains(testkit.ReadFile(t, update.File), "$") {
		t.Error("postBuild could alter the overlay")
	}
	return false, true
}
