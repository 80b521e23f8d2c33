//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/creack/pty"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

func writeChartWithHook(s *shell) {
	s.write("web/Chart.yaml", "{apiVersion: v2, name: web, version: 0.1.0}")
	s.write("web/values.yaml", "hookImage: migrate:1")
	s.write("web/templates/web.yaml", `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {template: {spec: {containers: [{name: web, image: "web:latest", imagePullPolicy: IfNotPresent}]}}}
`)
	s.write("web/templates/hook.yaml", `apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {helm.sh/hook: pre-install}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: "{{ .Values.hookImage }}"}]}}}
`)
	s.write("pinfloat.yaml", "mirrors: [{from: docker.io, to: m.example}]")
}

// The verdict of check --host must be that on what the real Helm gives.
func TestHostPredictsHooks(t *testing.T) {
	withEachHelm(t, func(s *shell, version string) {
		writeChartWithHook(s)
		render := "helm template web web" + postRenderer("pinfloat.yaml")
		check := " | pinfloat check --host helm" + version + " -o github --source-root web >&2"
		if version == "4" {
			s.run(render, "m.example/library/migrate:1")
			s.run("helm template web web" + check)
			return
		}
		s.run(render, `"migrate:1"`, "m.example/library/web")
		s.fails("helm template web web"+check, "title=hook-not-rewritten,file=web/templates/hook.yaml::")
		s.run("helm template web web --set hookImage=m.example/library/migrate:1" + check)

		s.write("pinfloat.yaml", "images: [{match: migrate, mode: keep, mustMatch: true}]")
		s.fails(render, "or be in a hook")
		s.fails("helm template web web"+check, "what it matches is in a hook")
	})
}

// screen runs line on a terminal, and returns what shows there.
func (s *shell) screen(line string) string {
	s.t.Helper()
	command := exec.CommandContext(s.t.Context(), "bash", "-euo", "pipefail", "-c", line)
	command.Dir, command.Env = s.dir, s.env
	terminal, err := pty.Start(command)
	testkit.Must(s.t, err)
	defer terminal.Close()
	// Reading ends in an error when the process closes its side.
	shown, _ := io.ReadAll(terminal)
	if err := command.Wait(); err != nil {
		s.t.Fatalf("%s: %v\n%s", line, err, shown)
	}
	return string(shown)
}

func TestWarningsGetPastHelm(t *testing.T) {
	withEachHelm(t, func(s *shell, version string) {
		writeChartWithHook(s)
		render := "helm template web web" + postRenderer("pinfloat.yaml")
		s.run(render+" --post-renderer-args --log=run.log > /dev/null && cat run.log", "[stale-latest]")
		if version == "3" {
			s.want(render, s.screen(render), []string{"![stale-latest]"})
			render += " --post-renderer-args --log=/dev/tty"
		}
		s.want(render, s.screen(render+" > out.yaml"), []string{"warning: Deployment/web", "[stale-latest]"})
		s.run("cat out.yaml", "m.example/library/web", "!stale-latest")
		s.run("setsid --wait "+render, "m.example/library/web")
	})
}

func TestChartWithOnlyCRDs(t *testing.T) {
	withEachHelm(t, func(s *shell, _ string) {
		s.write("crds/Chart.yaml", "{apiVersion: v2, name: crds, version: 0.1.0}")
		s.write("crds/crds/a.yaml", "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.x.example}}")
		s.run("helm template crds crds --post-renderer pinfloat", "!kind:")
		s.run("helm template crds crds --include-crds --post-renderer pinfloat", "a.x.example")
	})
}

func TestOutputFolderOfHelm(t *testing.T) {
	s := newShell(t, "helm3")
	writeChartWithHook(s)
	s.run("helm template web web --output-dir out > /dev/null && pinfloat images -o list out", "m.example/library/migrate:1\nm.example/library/web:latest")
	s.fails("pinfloat check --host helm3 out >&2", "hook-not-rewritten")
}

func TestHelmfile(t *testing.T) {
	withEachHelm(t, func(s *shell, version string) {
		writeChartWithHook(s)
		s.write("helmfile.yaml", `releases:
  - name: web
    chart: ./web
    postRenderer: pinfloat
    postRendererArgs: [--policy=pinfloat.yaml, --log=run.log]
`)
		hookImage := map[string]string{"3": `"migrate:1"`, "4": "m.example/library/migrate:1"}[version]
		s.run("helmfile template && cat run.log", "m.example/library/web:latest", hookImage, "[stale-latest]")
		if check := "helmfile template | pinfloat check --host helm" + version + " >&2"; version == "3" {
			s.fails(check, "hook-not-rewritten")
		} else {
			s.run(check)
		}
		s.write("pinfloat.yaml", "checks: {stale-latest: error}")
		s.fails("helmfile template", "[stale-latest]")
	}, "helmfile")
}

func TestHelmfileLocksAFleet(t *testing.T) {
	withEachHelm(t, func(s *shell, _ string) {
		registry := testkit.NewRegistry(s.t, false, nil)
		patch, minor := registry.Push(s.t, "acme/web:1.4.3"), registry.Push(s.t, "acme/web:1.5.0")
		other := registry.Push(s.t, "acme/other:1.4.2")
		helmfile := "releases:\n"
		for name, release := range map[string]struct{ image, rule, lock string }{
			"first": {"web", "track: patch", "shared"}, "second": {"other", "mode: pin", "shared"}, "third": {"web", "track: minor", "own"},
		} {
			s.write(name+".yaml", fmt.Sprintf("{images: [{match: '*', %s}], lockFile: %s.lock}", release.rule, release.lock))
			helmfile += fmt.Sprintf("  - {name: %s, chart: ./examples/fleet/chart, set: [{name: image, value: '%s/acme/%s:1.4.2'}], postRenderer: pinfloat, postRendererArgs: [--policy=%[1]s.yaml]}\n",
				name, registry.Host, release.image)
		}
		s.write("helmfile.yaml", helmfile)
		if _, stderr, err := s.try("helmfile template"); err == nil || !strings.Contains(stderr, "lock-missing") {
			s.t.Fatalf("without a lock file: %v\n%s", err, stderr)
		}
		pins := []string{"web:1.4.3@" + patch, "other:1.4.2@" + other, "web:1.5.0@" + minor}
		s.run("PINFLOAT_RELOCK=missing helmfile template", pins...)
		s.run("cat shared.lock", patch, other, "!"+minor)
		s.run("cat own.lock", minor, "!"+patch)
		requests := registry.Count("", "")
		s.run("helmfile template", pins...)
		if registry.Count("", "") != requests {
			s.t.Error("rendering from the lock files asked the registry")
		}
	}, "helmfile")
}

func TestArgoCDLimitsDependencyBuild(t *testing.T) {
	withEachHelm(t, func(s *shell, _ string) {
		var requests atomic.Int32
		silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			<-r.Context().Done()
		}))
		defer silent.Close()
		s.write("app/Chart.yaml", "{apiVersion: v2, name: app, version: 0.1.0, dependencies: [{name: db, version: 0.1.0, repository: '"+silent.URL+"'}]}")
		s.write("app/pinfloat.yaml", "")
		s.write("local/pinfloat.yaml", "")
		s.fails("cd app && pinfloat argocd generate --offline", "--offline forbids")

		// Helm refreshes every repository that it knows, even for a local dependency.
		s.write("repositories.yaml", "repositories: [{name: known, url: '"+silent.URL+"'}]")
		s.write("local/Chart.yaml", "{apiVersion: v2, name: app, version: 0.1.0, dependencies: [{name: ingest, version: 0.1.0, repository: 'file://../examples/stale-digest/chart'}]}")
		s.run("cd local && HELM_REPOSITORY_CONFIG=../repositories.yaml ARGOCD_APP_SOURCE_PATH=local pinfloat argocd generate --offline", "kind: Deployment")
		if requests.Load() != 0 {
			s.t.Errorf("%d requests under --offline", requests.Load())
		}
		s.fails("cd app && pinfloat argocd generate --timeout 2s", "gave no answer in 2s")
	})
}

func TestArgoCDKustomizeWithAChart(t *testing.T) {
	withEachHelm(t, func(s *shell, _ string) {
		writeChartWithHook(s)
		s.write("kustomization.yaml", "{helmGlobals: {chartHome: .}, helmCharts: [{name: web, releaseName: web}]}")
		s.fails("pinfloat argocd generate", "--enable-helm")
		s.run("PINFLOAT_KUSTOMIZE_OPTIONS=--enable-helm pinfloat argocd generate", "m.example/library/web:latest")
	}, "kustomize")
}
