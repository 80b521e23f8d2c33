//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestHelmPostRenderer(t *testing.T) {
	withEachHelm(t, func(s *shell, version string) {
		const stale = "helm template ingest examples/stale-digest/chart"
		s.run(stale, "@sha256:")
		s.run(stale+postRenderer("examples/stale-digest/pinfloat.yaml"), `"ghcr.io/acme/ingestor:0.3"`, "imagePullPolicy: Always", "!@sha256:", "!postrender-filename")
		s.run(stale + " | diff --ignore-blank-lines - examples/stale-digest/rendered.yaml")

		const ml = "helm template ml examples/batch-ml/chart --post-renderer pinfloat"
		s.fails(ml, `Job/train (ml/templates/job-cpu.yaml), container "train": image ":cpu-latest" has no repository; a chart value such as image.repository is probably unset [image-valid]`)
		s.run(ml+" --set image.repository=ghcr.io/acme/train", "!ttlSecondsAfterFinished", "completions: 1")
		s.fails(stale+postRenderer("gone.yaml"), "gone.yaml: no such file")
		s.fails(stale+" --post-renderer pinfloat --post-renderer-args --nope", "unknown flag")

		s.write("hooks/Chart.yaml", "{apiVersion: v2, name: hooks, version: 0.1.0}")
		s.write("hooks/templates/pod.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: h, annotations: {helm.sh/hook: pre-install}}, spec: {containers: [{image: ':x'}]}}")
		if hooks := "helm template hooks hooks --post-renderer pinfloat"; version == "3" {
			s.run(hooks, ":x")
		} else {
			s.fails(hooks, "image-valid")
		}
		s.fails("helm template hooks hooks | pinfloat check >&2", "image-valid")
	})
}

func TestHelmPluginLifecycle(t *testing.T) {
	s := newShell(t, "helm4")
	s.env = append(s.env, "HELM_DATA_HOME="+s.dir+"/with space")
	s.run("pinfloat helm-plugin install && pinfloat helm-plugin install && helm plugin list", "postrenderer/v1")
	s.run("helm template a examples/stale-digest/chart"+postRenderer("examples/stale-digest/pinfloat.yaml"), "Always")
	s.run("pinfloat helm-plugin uninstall && pinfloat helm-plugin uninstall && helm plugin list", "not installed", "!postrenderer")
	s.write("with space/plugins/pinfloat/notes.txt", "someone else's")
	s.fails("pinfloat helm-plugin install", "not a pinfloat plugin")

	three := newShell(t, "helm3")
	three.run("pinfloat helm-plugin install", "needs no plugin", "--post-renderer pinfloat")
	three.run(`test ! -e "$(helm env HELM_PLUGINS)"`)
}

func TestBatchMLPolicy(t *testing.T) {
	s := newShell(t, "helm3")
	check := func(values string) string {
		return "helm template ml examples/batch-ml/chart --set image.repository=ghcr.io/acme/train " + values + " | pinfloat check -q -p examples/batch-ml/pinfloat.yaml"
	}
	for _, values := range []string{"", "--set podMonitor=true", "--set dataMountPath=/data/", "--set 'args={/tmp/x,--fast}'", "--set args=null"} {
		s.run(check(values), "!error")
	}
	for values, id := range map[string]string{
		"--set image.repository=":                       "image-valid",
		"--set namespace=":                              "namespace",
		"--set serviceAccountName=default":              "service-account",
		"--set dashboard=true":                          "only-jobs",
		"--set dataMountPath=/data/set":                 "data-mounted",
		"--set 'args={--out=/data/other}'":              "data-mounted",
		"--set podMonitor=true --set metricsRBAC=false": "monitor-rbac",
	} {
		stdout, _, err := s.try(check(values))
		if err == nil || strings.Count(stdout, "\n") != 1 || !strings.HasSuffix(stdout, "["+id+"]\n") || strings.Contains(stdout, "could not be evaluated") {
			t.Errorf("%s: want only %s to fail, got %v\n%s", values, id, err, stdout)
		}
	}
}

func TestMirrorExample(t *testing.T) {
	withEachHelm(t, func(s *shell, _ string) {
		s.run("helm template op examples/mirror/chart"+postRenderer("examples/mirror/pinfloat.yaml"),
			"image: mirror.acme.example/quay/acme/operator:1.0", "--reloader=mirror.acme.example/quay/acme/reloader:0.9",
			"mirror.acme.example/hub/acme/backup:3", "cacheImage: mirror.acme.example/hub/library/redis:7",
			"mirror.acme.example/quay/prometheus/prometheus:v3.1.0", "--cache=redis:6379", "https://quay.io/repository")
	})
}

func TestArgoCDGenerate(t *testing.T) {
	withEachHelm(t, func(s *shell, _ string) {
		s.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 0.1.0, dependencies: [{name: ingest, version: 0.1.0, repository: 'file://../examples/stale-digest/chart'}]}")
		s.write("app/crds/a.yaml", "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.x.example}}")
		s.write("app/a,b.yaml", "{file: one, both: file}")
		s.write("app/pinfloat.yaml", "images: [{match: ghcr.io/acme/ingestor}]")
		s.write("app/templates/facts.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: facts}, data: {facts: '{{ .Release.Name }} {{ .Release.Namespace }} `+
			`{{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.APIVersions.Has "x.example/v1" }} {{ omit .Values "ingest" | toJson }}'}}`)
		s.env = append(s.env, "ARGOCD_APP_NAME=team_web", "ARGOCD_APP_NAMESPACE=prod", "ARGOCD_APP_SOURCE_PATH=app", "KUBE_VERSION=1.33.2+k3s1", "KUBE_API_VERSIONS=v1,x.example/v1")
		generate := func(parameters string) string {
			return "cd app && ARGOCD_APP_PARAMETERS='" + parameters + "' pinfloat argocd generate"
		}
		s.run(generate("null"), "web prod v1.33.2 true {}", "CustomResourceDefinition", "Always", "!@sha256")
		s.run(generate(`[{"name":"valueFiles","array":["a,b.yaml"]},{"name":"values","string":"both: inline"},{"name":"set","map":{"n":"1","--debug":"a,b; $(c)"}},`+
			`{"name":"setString","map":{"s":"1"}},{"name":"releaseName","string":"other"},{"name":"skipCrds","string":"true"}]`),
			`other prod v1.33.2 true {"--debug":"a,b; $(c)","both":"inline","file":"one","n":1,"s":"1"}`, "!CustomResourceDefinition")
		s.fails(generate(`[{"name":"values","string":"a: ["}]`), "helm template failed")
		s.fails(generate(`[{"name":"valueFiles","array":["../../x.yaml"]}]`), "outside the repository")
		s.run("echo outside > $HOME/file && ln -s $HOME/file app/link")
		s.fails(generate("null"), "link is outside the repository")
	})
}

// With a Chart.lock, Helm builds dependencies only from repositories that have been added.
func TestArgoCDFetchesLockedDependencies(t *testing.T) {
	withEachHelm(t, func(s *shell, _ string) {
		repository := httptest.NewServer(http.FileServer(http.Dir(s.dir + "/repository")))
		defer repository.Close()
		s.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 0.1.0, dependencies: [{name: ingest, version: 0.1.0, repository: '"+repository.URL+"'}]}")
		s.write("app/pinfloat.yaml", "")
		s.run("helm package -d repository examples/stale-digest/chart && helm repo index repository && helm dependency update app && rm -r app/charts")
		s.run("cd app && pinfloat argocd generate", "kind: Deployment")
	})
}
