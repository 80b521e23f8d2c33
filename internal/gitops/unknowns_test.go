package gitops_test

import (
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/testkit/gitopstest"
)

func TestOnlyAnImageThatNeedsAnUnstatedVersionIsUncertain(t *testing.T) {
	const releases = `
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: own}, spec: {url: https://git.example/deploy}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: flux}, spec: {chart: {spec: {chart: charts/web, sourceRef: {kind: GitRepository, name: own}}}}}
---
{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: argo}, spec: {source: {repoURL: https://git.example/deploy, path: charts/web}}}
---
{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: inflated}, spec: {source: {repoURL: https://git.example/deploy, path: .}}}
`
	const version = "{{ .Capabilities.KubeVersion.Version }}"
	for _, c := range []struct {
		container, stated string
		caveats           int
	}{
		{`{image: "kubectl:a` + version + `"}`, "", 3},
		{`{image: "kubectl:a` + version + `"}`, "1.33.2", 0},
		{`{image: "web:{{ if lt .Capabilities.KubeVersion.Version "v1.31" }}old{{ else }}new{{ end }}"}`, "", 3},
		{`{image: "web:{{ if lt .Capabilities.KubeVersion.Version "v1.19" }}old{{ else }}new{{ end }}"}`, "", 0},
		{`{image: "web:1", args: ["--for=` + version + `"]}`, "", 0},
	} {
		gitopstest.Checkout(t, `
-- kustomization.yaml --
helmCharts: [{name: web}]
-- charts/web/values.yaml --
-- charts/web/Chart.yaml --
name: web
-- charts/web/templates/all.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [`+c.container+"]}}")
		walk := gitops.Walk{Builder: gitopstest.NewBuilder(t, "--enable-helm"), Kinds: gitops.Kinds, Cluster: helm.Cluster{KubeVersion: c.stated}}
		got := gitopstest.Describe(t, walk, releases)
		if strings.Count(got, "Pod/web") != 3 || strings.Count(got, "set KUBE_VERSION") != c.caveats {
			t.Errorf("%+v:\n%s", c, got)
		}
	}
}
