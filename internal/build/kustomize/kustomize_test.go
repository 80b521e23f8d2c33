package kustomize_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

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
