package kustomize_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/gitopstest"
)

func TestMain(m *testing.M) { gitopstest.Main(m) }

const files = `
-- ../outside/kustomization.yaml --
resources: [secret.yaml]
-- ../outside/secret.yaml --
{apiVersion: v1, kind: Secret, metadata: {name: hunter2}}
-- app/linked -> ../../outside --
-- app/linked.yaml -> ../../outside/secret.yaml --
-- app/patcher.yaml --
{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: "https://files.invalid/patch.yaml"}
-- app/values.yaml --
{size: file, other: file}
-- app/charts/web/Chart.yaml --
name: web
-- app/charts/web/values.yaml --
size: default
-- app/charts/web/templates/all.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}, data: {{ toJson .Values }}}
-- shared.yaml --
{apiVersion: v1, kind: Service, metadata: {name: shared}}
-- base/kustomization.yaml --
{helmGlobals: {chartHome: ../app/charts}, helmCharts: [{name: web, releaseName: base}]}
`

func TestBuilds(t *testing.T) {
	const anyFile = "--load-restrictor=LoadRestrictionsNone"
	for _, c := range []struct{ kustomization, options, want string }{
		{"resources: [../../outside]", anyFile, "../outside is outside the repository"},
		{"resources: [linked]", anyFile, "app/linked is outside the repository"},
		{"resources: [linked.yaml]", anyFile, "app/linked.yaml is outside the repository"},
		{"configMapGenerator: [{name: a, files: [../../outside/secret.yaml]}]", anyFile, "is outside the repository"},
		{"resources: ['file:///etc']", "", "is outside the repository"},
		{"resources: ['https://git.example/base']", "", "--offline forbids"},
		{"transformers: [patcher.yaml]", "", "app/patcher.yaml: https://files.invalid/patch.yaml must be fetched, which --offline forbids"},
		{`generators: ["{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: a}, files: ['a=https://files.invalid/a']}"]`, "", "--offline forbids"},
		{"resources: [../shared.yaml]", "", "is not in or below"},
		{"resources: [../shared.yaml]", anyFile, "name: shared"},
		{"{bases: [../base], commonLabels: {a: b}, namespace: shop}", anyFile + " --enable-helm", "name: base\n  namespace: shop"},
		{"helmCharts: [{name: web}]", "", "only with --enable-helm"},
		{"helmCharts: [{name: web, valuesFile: values.yaml, valuesInline: {size: inline}}]", "--enable-helm", "other: file\n  size: inline"},
		{"helmCharts: [{name: web, valuesFile: values.yaml, valuesInline: {size: inline}, valuesMerge: merge}]", "--enable-helm", "size: file"},
		{"helmCharts: [{name: web, valuesInline: {size: inline}, additionalValuesFiles: [values.yaml]}]", "--enable-helm", "size: file"},
		{"helmCharts: [{name: web, valuesFile: linked.yaml}]", "--enable-helm", "is outside the repository"},
		{"helmCharts: [{name: db, repo: 'https://charts.example', version: 1.0.0}]", "--enable-helm", "not in the cache, and --offline"},
		{`generators: ["{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: a}, name: web}"]`, "--enable-helm", "size: default"},
	} {
		t.Run(c.kustomization, func(t *testing.T) {
			gitopstest.Checkout(t, files+"-- app/kustomization.yaml --\n"+c.kustomization)
			gitopstest.Git(t, "add", ".")
			root, err := source.Open(".")
			testkit.Must(t, err)
			folder, err := root.Enter("app")
			testkit.Must(t, err)
			stderr := os.Stderr
			built, err := gitopstest.NewBuilder(t, strings.Fields(c.options)...).Kustomize(t.Context(), kustomize.Build{Folder: folder})
			got := string(built.Manifests)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) || strings.Contains(got, "hunter2") || os.Stderr != stderr {
				t.Errorf("got %s, want %s", got, c.want)
			}
			if changed, err := exec.CommandContext(t.Context(), "git", "ls-files", "--others", "--modified").Output(); err != nil || len(changed) > 0 {
				t.Errorf("the build wrote %s: %v", changed, err)
			}
		})
	}
}

func TestURLsAreFetchedWithinTheTimeout(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/manifests", "/patch.yaml":
			fmt.Fprintf(w, "{apiVersion: v1, kind: Service, metadata: {name: web, labels: {%s: seen}}}", r.URL.Path[1:])
		case "/gone.yaml":
			http.NotFound(w, r)
		default:
			<-r.Context().Done()
		}
	}))
	t.Cleanup(server.Close)
	for kustomization, want := range map[string]string{
		"{resources: [URL/manifests], patches: [{path: URL/patch.yaml}]}":          "manifests: seen\n    patch.yaml: seen",
		"configMapGenerator: [{name: a, files: [URL/manifests, b=URL/manifests]}]": "}}}'\n  manifests: '{apiVersion",
		"resources: [URL/gone.yaml]":                                               "HTTP 404",
		"resources: [URL/silent.git//base]":                                        "no answer in 1s",
		"patches: [{path: URL/silent.yaml}]":                                       "no answer in 1s",
	} {
		t.Run(kustomization, func(t *testing.T) {
			gitopstest.Checkout(t, "-- kustomization.yaml --\n"+strings.ReplaceAll(kustomization, "URL", server.URL))
			folder, err := source.Open(".")
			testkit.Must(t, err)
			build := kustomize.Build{Folder: folder}
			built, err := build.Run(t.Context(), helm.NewClient(&fetch.Client{Timeout: time.Second}), nil)
			if got := fmt.Sprint(string(built.Manifests), err); !strings.Contains(got, want) {
				t.Errorf("got %s, want %s", got, want)
			}
			if _, err := build.Run(t.Context(), helm.NewClient(&fetch.Client{Offline: true}), nil); !strings.Contains(fmt.Sprint(err), "--offline forbids") {
				t.Errorf("offline, got %v", err)
			}
		})
	}
}
