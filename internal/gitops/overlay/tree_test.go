package overlay_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/gitopstest"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func kustomization(name, path, more string) string {
	return fmt.Sprintf("---\n{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: %s}, "+
		"spec: {path: %s, sourceRef: {kind: GitRepository, name: flux-system}, %s}}\n", name, path, more)
}

func pod(name, image string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {containers: [{name: a, image: %q}]}}\n", name, image)
}

const helmRelease = `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: shop},
  spec: {chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: flux-system}}}, values: {image: "registry.example/acme/web:1.0.0"}}}
`

// cluster has one release, two Kustomizations below its root.
var cluster = `
-- pinfloat.yaml --
images: [{match: "registry.example/**", digest: ` + testkit.Digest("a") + `}]
-- clusters/prod/sync.yaml --
` + kustomization("flux-system", "clusters/prod", "prune: true") + `
-- clusters/prod/apps.yaml --
` + kustomization("apps", "apps", "") + `
-- apps/shop.yaml --
` + kustomization("shop", "shop", "") + `
-- shop/release.yaml --
` + helmRelease + `
-- chart/Chart.yaml --
{name: web, version: 1.0.0}
-- chart/templates/web.yaml --
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: web, image: "{{ .Values.image }}"}]}}}}
`

func writeComponent(t *testing.T) (render.OverlayUpdate, error) {
	t.Helper()
	update, err := render.Overlay(t.Context(), options, render.OverlayOptions{Folder: "clusters/prod", Out: "pins/prod", AsComponent: true})
	if err == nil {
		err = update.Write()
	}
	return update, err
}

func checkCluster(t *testing.T) []report.Finding {
	t.Helper()
	var manifests render.Manifests
	var how render.ReleaseOptions
	if manifests.ReadFolder("clusters/prod") != nil {
		how.Folders = []string{"clusters/prod"}
	}
	whole, err := render.WithReleases(t.Context(), &manifests, options, how)
	testkit.Must(t, err)
	found, _ := render.Check(t.Context(), whole, options)
	return found.Findings
}

// pinCluster writes the component and lists it.
func pinCluster(t *testing.T, files string) {
	t.Helper()
	gitopstest.Checkout(t, cluster+files)
	update, err := writeComponent(t)
	if err != nil || !strings.HasSuffix(update.ToAdd, "components: [../../pins/prod]") || checkCluster(t) == nil {
		t.Fatalf("before the line is there: %v, %+v", err, update)
	}
	replace(t, "clusters/prod/sync.yaml", "prune: true", "components: [../../pins/prod]")
	if findings := checkCluster(t); findings != nil {
		t.Fatalf("with the line: %v", findings)
	}
}

func componentFiles(t *testing.T) (names []string, size int) {
	t.Helper()
	entries, err := os.ReadDir("pins/prod")
	testkit.Must(t, err)
	for _, entry := range entries {
		names, size = append(names, entry.Name()), size+len(testkit.ReadFile(t, filepath.Join("pins/prod", entry.Name())))
	}
	return names, size
}

func TestAComponentIsShortAndHasOnlyTheFilesThatItNeeds(t *testing.T) {
	pinCluster(t, "")
	if names, size := componentFiles(t); fmt.Sprint(names) != "[kustomization.yaml shop.yaml]" || size > 2000 {
		t.Errorf("it has %d bytes, in %v", size, names)
	}
	if again, err := writeComponent(t); err != nil || !again.IsCurrent || again.ToAdd != "" {
		t.Errorf("a second run gives %v, %+v", err, again)
	}
	replace(t, "shop/release.yaml", "registry.example", "other.example")
	_, err := writeComponent(t)
	if names, _ := componentFiles(t); err != nil || len(names) != 1 || checkCluster(t) != nil {
		t.Errorf("with nothing to pin it has %v: %v, %v", names, err, checkCluster(t))
	}
}

func TestAStaleComponentStopsTheSmallestUnit(t *testing.T) {
	const variables = `postBuild: {substitute: {A: "1"}, substituteFrom: [{kind: ConfigMap, name: first}, {kind: ConfigMap, name: second}]}`
	files := "-- apps/tools.yaml --\n" + kustomization("tools", "tools", variables+`, images: [{name: registry.example/e, newTag: "5"}]`) + `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: first}, data: {B: "2"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: second}, data: {OTHER: a}}
-- tools/pods.yaml --
` + pod("a", "registry.example/a:${A}") + pod("b", "registry.example/b:${B}") + pod("c", "registry.example/c:${C:=3}") +
		pod("d", "registry.example/d:4") + pod("e", "registry.example/e:0")
	for _, c := range []struct{ file, old, with, stopped, named string }{
		{"shop/release.yaml", "web:1.0.0", "web:2.0.0", "web", "web/spec/template"},
		{"chart/templates/web.yaml", `}"}]`, `}"}, {name: more, image: "more:1"}]`, "web", "web/spec/template"},
		{"chart/templates/web.yaml", "{apiVersion", pod("more", "more:1") + "---\n{apiVersion", "web", "a new workload"},
		{"shop/release.yaml", "values:", "postRenderers: [{kustomize: {}}], values:", "shop", "web/spec"},
		{"apps/shop.yaml", "path:", "patches: [], path:", "apps", "shop/spec"},
		{"tools/pods.yaml", "d:4", "d:5", "tools", "Pod d"},
		{"apps/tools.yaml", `newTag: "5"`, `newTag: "6"`, "apps", "tools/spec"},
		{"apps/tools.yaml", `A: "1"`, `A: "9"`, "apps", "tools/spec"},
		{"apps/tools.yaml", `A: "1"`, `A: "1", C: "9"`, "apps", "tools/spec"},
		{"apps/tools.yaml", `B: "2"`, `B: "9"`, "apps", "ConfigMap first"},
		{"apps/tools.yaml", "OTHER: a", `B: "9"`, "apps", "ConfigMap second"},
		{"apps/tools.yaml", "OTHER: a", `C: "9"`, "apps", "ConfigMap second"},
		{"apps/tools.yaml", "OTHER: a", "OTHER: b", "", ""},
		{"chart/Chart.yaml", "1.0.0", "1.1.0", "", ""},
		{"tools/pods.yaml", "---\n{apiVersion: v1, kind: Pod, metadata: {name: d}", pod("new", "new:1") + "---\n{apiVersion: v1, kind: Pod, metadata: {name: d}", "", ""},
	} {
		t.Run(c.with, func(t *testing.T) {
			pinCluster(t, files)
			replace(t, c.file, c.old, c.with)
			findings := checkCluster(t)
			if c.stopped == "" && findings != nil || c.stopped != "" && (findings == nil || findings[0].Name != c.stopped ||
				!strings.Contains(findings[0].Message, "run pinfloat overlay again for "+c.named)) {
				t.Fatalf("got %v", findings)
			}
			// The advice must help.
			if update, err := writeComponent(t); err != nil || checkCluster(t) != nil {
				t.Errorf("a new overlay gives %v, %v, %v", err, update.Findings, checkCluster(t))
			}
		})
	}
}

func TestWhereTheComponentsLineGoes(t *testing.T) {
	const noSync = "-- clusters/prod/sync.yaml --\n"
	for want, files := range map[string]string{
		"to the spec of the Kustomization flux-system (clusters/prod/sync.yaml:2)":                                                                  "",
		"add this line to clusters/prod/kustomization.yaml":                                                                                         "-- clusters/prod/kustomization.yaml --\nresources: [sync.yaml, apps.yaml]\n",
		"to the spec of the Kustomization apps (clusters/prod/apps.yaml:2), or add the entry last to its components:\n  components: [../pins/prod]": noSync,
		"resources: [apps.yaml, sync.yaml]\n  components: [../../pins/prod]":                                                                        noSync + pod("agent", "agent:1"),
	} {
		gitopstest.Checkout(t, cluster+files)
		if update, err := writeComponent(t); err != nil || !strings.Contains(update.ToAdd, want) {
			t.Errorf("got %q and %v, want %q", update.ToAdd, err, want)
		}
	}
}

func TestAWorkloadBesideTheRootsFailsUntilItIsPinned(t *testing.T) {
	gitopstest.Checkout(t, cluster+"-- shop/release.yaml --\n-- clusters/prod/sync.yaml --\n"+pod("agent", "registry.example/agent:1"))
	if _, err := writeComponent(t); err != nil || checkCluster(t) == nil {
		t.Fatalf("it passes without the line: %v", err)
	}
	testkit.WriteFile(t, ".", "clusters/prod/kustomization.yaml", "{resources: [apps.yaml, sync.yaml], components: [../../pins/prod]}")
	if findings := checkCluster(t); findings != nil {
		t.Error(findings)
	}
}

func TestWhatAComponentRefuses(t *testing.T) {
	const replacesPatches = `patches: [{target: {name: apps}, patch: "- {op: add, path: /spec/patches, value: []}"}]`
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: %q}}\n"
	const text = "-- shop/text.yaml --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: text}, data: {a: %q}}\n"
	for _, c := range []struct{ want, files string }{
		{"Kustomization/apps would lose the patches or postRenderers that carry its edits, since a later patch replaces that list; the root's own",
			"-- clusters/prod/sync.yaml --\n" + kustomization("flux-system", "clusters/prod", replacesPatches)},
		{"Pod/agent would differ at /spec/containers/0/image; the root's own patches and images",
			"-- clusters/prod/sync.yaml --\n" + kustomization("flux-system", "clusters/prod", `images: [{name: registry.example/agent, newTag: "2"}]`) + pod("agent", "registry.example/agent:1")},
		{"the Secret private may set it, which no patch can test",
			"-- apps/shop.yaml --\n" + kustomization("shop", "shop", "postBuild: {substituteFrom: [{kind: Secret, name: private}]}") + "-- shop/pod.yaml --\n" + pod("a", "registry.example/a:${TAG:=1}")},
		{"holds the value of password in the Secret login",
			fmt.Sprintf(text, "run --image=registry.example/a:1 https://bot:p%40ss@db") + "-- apps/login.yaml --\n" + fmt.Sprintf(secret, "p@ss")},
		{"more than etcd stores", fmt.Sprintf(text, "run --image=registry.example/a:1\n"+strings.Repeat("echo a long line of some script\n", 20_000))},
		{"would round the number at /spec/values/channel; put it in quotes",
			"-- shop/release.yaml --\n" + strings.Replace(helmRelease, "values: {", "values: {channel: 1234567890123456789, ", 1)},
		{"its patches depend on its namespace, which no file gives: ConfigMap text differs at /data/a",
			"-- shop/release.yaml --\n" + strings.Replace(helmRelease, ", namespace: shop", "", 1) +
				strings.Replace(fmt.Sprintf(text, "run --image=registry.example/a:1 {{ .Release.Namespace }}"), "shop/", "chart/templates/", 1)},
		{"pins/prod/kustomization.yaml is not deployed, since a .sourceignore", "-- .sourceignore --\n/pins\n"},
		{"its build lists the component pins/prod in a place where", "-- apps/shop.yaml --\n" + kustomization("shop", "shop", "components: [../pins/prod]")},
		{"the component is inside pins, which has no kustomization", "-- pins/README.md --\n-- apps/all.yaml --\n" + kustomization("all", "pins", "")},
		{"it deploys its own object again", "-- shop/again.yaml --\n" + kustomization("shop", "shop", "")},
		{"pins/prod/shop.yaml was not written by pinfloat overlay", "-- pins/prod/shop.yaml --\nsome: settings\n"},
	} {
		t.Run(c.want, func(t *testing.T) {
			gitopstest.Checkout(t, cluster+c.files)
			update, err := writeComponent(t)
			got := fmt.Sprint(err, update.Findings)
			if _, missing := os.Stat("pins/prod/kustomization.yaml"); missing == nil || !strings.Contains(got, c.want) || strings.Contains(got, "overlay again") {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestAKustomizationThatIsNotRenderedKeepsThePatchesBelowIt(t *testing.T) {
	pinCluster(t, "")
	replace(t, "pinfloat.yaml", "images:", "checks: {release-not-rendered: warn}\nimages:")
	for _, folder := range []string{"chart", "shop", "apps"} {
		testkit.Must(t, os.Rename(folder, "away"))
		_, err := writeComponent(t)
		testkit.Must(t, err)
		testkit.Must(t, os.Rename("away", folder))
		if findings := checkCluster(t); findings != nil {
			t.Errorf("after a run without %s: %v", folder, findings)
		}
	}
}
