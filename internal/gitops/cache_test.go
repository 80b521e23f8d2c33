package gitops_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	udiff "github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/gitopstest"
)

// everyInput has a mark for each thing that goes into a render: <name|one|other> is either text.
const everyInput = `
-- settings --
<helm|3|4> <kubernetes|1.33.0|1.34.0> <apis|a/v1|b/v1> --reorder=<flags|none|legacy>
-- input.yaml --
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: own}, spec: {url: https://git.example/deploy}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts}, spec: {url: https://charts.example}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: values}, data: {values.yaml: "from: <valuesFrom|1|2>"}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: <owner|aa|bb>}
spec:
  releaseName: <releaseName|aa|bb>
  targetNamespace: <namespace|aa|bb>
  chart: {spec: {chart: web, version: 1.0.0, valuesFiles: [values.yaml, more.yaml], sourceRef: {kind: HelmRepository, name: charts}}}
  values: {own: <values|1|2>}
  valuesFrom: [{kind: ConfigMap, name: values}]
  install: {crds: <skipCRDs|Skip|Create>}
  test: {enable: <tests|true|false>}
  commonMetadata: {labels: {a: "<labels|1|2>"}}
  postRenderers: [{kustomize: {images: [{name: web, newTag: "<postRenderers|1|2>"}]}}]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: chart}
spec:
  source:
    repoURL: https://git.example/deploy
    path: chart
    helm:
      valueFiles: [<valuesOrder|a.yaml, b.yaml|b.yaml, a.yaml>]
      parameters: [{name: set, value: "<set|1|2>", forceString: <setString|true|false>}]
      fileParameters: [{name: file, path: file.txt}]
---
{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: built}, spec: {source: {repoURL: https://git.example/deploy, path: inflated, kustomize: {namePrefix: <prefix|a|b>}}}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec:
  path: apps
  sourceRef: {kind: GitRepository, name: own}
  components: [<components|../component|>]
  images: [{name: base, newName: "<images|aa|bb>"}]
  commonMetadata: {annotations: {a: "<annotations|1|2>"}}
  postBuild: {substitute: {V: "<variable|1|2>"}}
---
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: twin}, spec: {path: apps, targetNamespace: twin, sourceRef: {kind: GitRepository, name: own}}}
-- apps/kustomization.yaml --
resources: [../base, <listed|one|two>.yaml]
configMapGenerator: [{name: generated, files: [data.txt]}]
patches: [{path: patch.yaml}]
-- apps/one.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: one}}
-- apps/two.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: two}}
-- apps/data.txt --
<generator|1|2>
-- apps/patch.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: base, labels: {a: "<patch|1|2>"}}}
-- base/kustomization.yaml --
{resources: [pod.yaml], nameSuffix: <base|a|b>}
-- base/pod.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: base}, spec: {containers: [{name: "v${V}", image: "base:<resource|1|2>"}]}}
-- component/kustomization.yaml --
{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, namePrefix: c}
-- inflated/kustomization.yaml --
{resources: [all.yaml], helmGlobals: {chartHome: ../remote}, helmCharts: [{name: web, valuesInline: {own: <helmCharts|1|2>}}]}
-- inflated/all.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: first}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: second}}
-- remote/web/Chart.yaml --
{name: web, version: 1.0.0}
-- remote/web/values.yaml --
default: <archive|1|2>
-- remote/web/more.yaml --
more: <valuesFiles|1|2>
-- remote/web/crds/crd.yaml --
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things}}
-- remote/web/templates/all.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{image: web}]}, seen: {{ toJson .Values | quote }},
  release: {{ quote .Release }}, helm: {{ quote .Helm }}, version: {{ .Capabilities.KubeVersion.Version }}, has: {{ .Capabilities.APIVersions.Has "a/v1" }}}
---
{apiVersion: v1, kind: Pod, metadata: {name: test, annotations: {helm.sh/hook: test}}}
-- chart/Chart.yaml --
{name: chart, version: 1.0.0, dependencies: [{name: library, version: 1.0.0, repository: "file://../library"}]}
-- chart/.helmignore --
<helmignore|extra.yaml|other.yaml>
-- chart/a.yaml --
both: a
a: <valuesFile|1|2>
-- chart/b.yaml --
both: b
-- chart/file.txt --
<setFile|1|2>
-- chart/templates/all.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: "chart<template|1|2>"}, seen: {{ toJson .Values | quote }}}
-- chart/templates/extra.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}
-- library/Chart.yaml --
{name: library, version: 1.0.0}
-- library/templates/all.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: "library<dependency|1|2>"}}
`

var mark = regexp.MustCompile(`<(\w+)\|([^|]*)\|([^>]*)>`)

// tree is everyInput on the disk. isOther holds the marks that have their second text.
type tree struct {
	*testing.T
	isOther map[string]bool
}

func newTree(t *testing.T) tree {
	gitopstest.Checkout(t, "")
	tr := tree{t, map[string]bool{}}
	for _, match := range mark.FindAllStringSubmatch(everyInput, -1) {
		tr.isOther[match[1]] = false
	}
	tr.flip("")
	return tr
}

// flip changes one input. Every file keeps its time.
func (tr tree) flip(name string) {
	if name != "" {
		tr.isOther[name] = !tr.isOther[name]
	}
	text := mark.ReplaceAllStringFunc(everyInput, func(written string) string {
		match := mark.FindStringSubmatch(written)
		if tr.isOther[match[1]] {
			return match[3]
		}
		return match[2]
	})
	for _, file := range txtar.Parse([]byte(text)).Files {
		path := testkit.WriteFile(tr, ".", file.Name, string(file.Data))
		testkit.Must(tr, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
	}
}

// render returns every byte that the releases give, and the subcommands of Helm that it took.
func (tr tree) render(isCached bool) (text string, calls []string) {
	settings, log := strings.Fields(testkit.ReadFile(tr, "settings")), testkit.WriteFile(tr, tr.TempDir(), "log", "")
	tr.Setenv("HELM_STANDIN_VERSION", settings[0])
	tr.Setenv("HELM_STANDIN_LOG", log)
	flags := []string{"--enable-helm", "--load-restrictor=LoadRestrictionsNone", settings[3]}
	builder := gitopstest.BuilderWith(tr.T, nil, flags...)
	if isCached {
		builder = gitopstest.NewBuilder(tr.T, flags...)
	}
	walk := gitops.Walk{Builder: builder, Kinds: gitops.Kinds, Cluster: helm.Cluster{KubeVersion: settings[1], APIVersions: settings[2:3]}}
	results, err := walk.Render(tr.Context(), []streams.Input{streams.NewInput("input.yaml", []byte(testkit.ReadFile(tr, "input.yaml")))}, "")
	testkit.Must(tr, err)
	for id, rendering := range results[0].Releases.Renderings {
		if rendering.Fault != "" {
			tr.Fatalf("%s: %s", id.Name, rendering.Fault)
		}
	}
	for _, result := range results[1:] {
		text += fmt.Sprintf("%s\n", result.Inputs[0].Text)
	}
	return text, strings.Fields(testkit.ReadFile(tr, log))
}

func TestEachInputIsPartOfTheKey(t *testing.T) {
	tr := newTree(t)
	before, calls := tr.render(true)
	if want := []string{"version", "template", "template", "template"}; !slices.Equal(calls, want) {
		t.Errorf("the first run calls %q, want %q", calls, want)
	}
	for _, name := range slices.Sorted(maps.Keys(tr.isOther)) {
		tr.flip(name)
		if got, _ := tr.render(true); got == before {
			t.Errorf("a change to %s gives the old render", name)
		}
		tr.flip(name)
	}
	if got, calls := tr.render(true); got != before || slices.Contains(calls, "template") {
		t.Errorf("the first tree again calls %q:\n%s", calls, udiff.Unified("before", "now", before, got))
	}
}

func TestACachedRunGivesTheBytesOfAnUncachedOne(t *testing.T) {
	tr := newTree(t)
	names := slices.Sorted(maps.Keys(tr.isOther))
	// The cache and the tree last through all checks, so that each starts from what earlier ones have left.
	rapid.Check(t, func(r *rapid.T) {
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 3).Draw(r, "changes") {
			tr.flip(name)
		}
		want, _ := tr.render(false)
		if got, _ := tr.render(true); got != want {
			r.Fatal(udiff.Unified("uncached", "cached", want, got))
		}
	})
}

func TestTwoCheckoutsShareTheirRenders(t *testing.T) {
	want, _ := newTree(t).render(true)
	cache := os.Getenv("XDG_CACHE_HOME")
	before, _ := filepath.Glob(filepath.Join(cache, "renders", "*"))
	other := newTree(t)
	t.Setenv("XDG_CACHE_HOME", cache)
	got, calls := other.render(true)
	if after, _ := filepath.Glob(filepath.Join(cache, "renders", "*")); got != want || len(after) != len(before) || len(calls) != 1 {
		t.Errorf("%d entries became %d, after %q:\n%s", len(before), len(after), calls, udiff.Unified("one", "other", want, got))
	}
}
