package overlay_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/gitopstest"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func TestMain(m *testing.M) { gitopstest.Main(m) }

const checkout = `
-- pinfloat.yaml --
mirrors: [{from: docker.io/library, to: m.example, pullSecret: mirror}]
-- apps/kustomization.yaml --
resources: [web.yaml, release.yaml]
configMapGenerator: [{name: settings, literals: ["IMAGE=docker.io/library/task:1"]}]
-- apps/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {template: {spec: {containers: [{name: web, image: "web:1"}]}}}
-- apps/release.yaml --
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: own}, spec: {url: "https://git.example/deploy"}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec:
  chart: {spec: {chart: shop, sourceRef: {kind: GitRepository, name: own}}}
  values: {tag: "1"}
-- shop/Chart.yaml --
{name: shop, version: 1.0.0}
-- shop/templates/all.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: shop}, spec: {containers: [{name: shop, image: "shop:{{ .Values.tag }}"}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate-1, annotations: {helm.sh/hook: pre-upgrade}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: "shop:1"}]}}}
`

var options = render.Options{Layers: render.FileLayers("pinfloat.yaml"), Host: render.Flux}

func write(t *testing.T) (render.OverlayUpdate, error) {
	t.Helper()
	update, err := render.Overlay(t.Context(), options, render.OverlayOptions{Folder: "apps", Out: "deploy"})
	if err == nil {
		err = update.Write()
	}
	return update, err
}

// deploy builds the overlay, and checks what Flux would then run.
func deploy(t *testing.T) (render.Listing, error) {
	t.Helper()
	root, err := source.Open(".")
	testkit.Must(t, err)
	folder, err := root.Enter("deploy")
	testkit.Must(t, err)
	built, err := gitopstest.NewBuilder(t).Kustomize(t.Context(), kustomize.Build{Folder: folder})
	if err != nil {
		return render.Listing{}, err
	}
	var manifests render.Manifests
	testkit.Must(t, manifests.Read("deploy", bytes.NewReader(built.Manifests)))
	whole, err := render.WithReleases(t.Context(), &manifests, options, render.ReleaseOptions{})
	testkit.Must(t, err)
	if found, err := render.Check(t.Context(), whole, options); err != nil {
		return render.Listing{}, fmt.Errorf("%w: %v", err, found.Findings)
	}
	return render.Images(t.Context(), whole, options)
}

func replace(t *testing.T, file, old, with string) {
	t.Helper()
	text := testkit.ReadFile(t, file)
	if !strings.Contains(text, old) {
		t.Fatalf("%s lacks %q", file, old)
	}
	testkit.WriteFile(t, ".", file, strings.Replace(text, old, with, 1))
}

func TestWhatTheOverlayDeploysPassesThePolicy(t *testing.T) {
	gitopstest.Checkout(t, checkout)
	first, err := write(t)
	if err != nil || first.IsCurrent || !first.Has(report.ReleaseUncertain) && !strings.Contains(fmt.Sprint(first.Notes), "hooks") {
		t.Fatalf("%v: %+v", err, first)
	}
	listing, err := deploy(t)
	testkit.Must(t, err)
	var written []string
	for _, image := range listing.Images {
		written = append(written, image.Image)
	}
	if got := strings.Join(written, " "); got != "m.example/task:1 m.example/web:1 m.example/shop:1 m.example/shop:1" {
		t.Errorf("it deploys %s", got)
	}
	if again, err := write(t); err != nil || !again.IsCurrent {
		t.Errorf("a second run gives another overlay: %v", err)
	}
}

func TestAStaleOverlayStopsItsHost(t *testing.T) {
	for name, change := range map[string][3]string{
		"an image":            {"apps/web.yaml", "web:1", "web:2"},
		"a container":         {"apps/web.yaml", `"web:1"}`, `"web:1"}, {name: more, image: "more:1"}`},
		"a chart's image":     {"apps/release.yaml", `tag: "1"`, `tag: "2"`},
		"a chart's workloads": {"shop/templates/all.yaml", "{name: shop}, spec", "{name: other}, spec"},
	} {
		t.Run(name, func(t *testing.T) {
			gitopstest.Checkout(t, checkout)
			_, err := write(t)
			testkit.Must(t, err)
			replace(t, change[0], change[1], change[2])
			if _, err := deploy(t); err == nil || !strings.Contains(err.Error(), "run pinfloat overlay again") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAReleaseThatIsNotRenderedKeepsItsPatches(t *testing.T) {
	gitopstest.Checkout(t, checkout)
	_, err := write(t)
	testkit.Must(t, err)
	before := testkit.ReadFile(t, "deploy/kustomization.yaml")
	replace(t, "pinfloat.yaml", "mirrors:", "checks: {release-not-rendered: warn}\nmirrors:")
	testkit.Must(t, os.RemoveAll("shop"))
	if _, err := write(t); err != nil || testkit.ReadFile(t, "deploy/kustomization.yaml") != before {
		t.Errorf("the overlay has changed: %v", err)
	}
	replace(t, "deploy/kustomization.yaml", "patches:", "<<<<<<< ours\npatches:")
	if _, err := write(t); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Errorf("got %v", err)
	}
}

func TestWhatAnOverlayRefuses(t *testing.T) {
	for want, files := range map[string]string{
		"was not written by pinfloat overlay": "-- deploy/kustomization.yaml --\nresources: []\n",
		"is outside the repository":           "-- apps/kustomization.yaml --\nresources: [../../secrets]\n",
		"which Flux never patches": "-- pinfloat.yaml --\n{images: [{match: early, tag: '2'}], " +
			"locations: [{select: {kind: CustomResourceDefinition}, path: spec.image}]}\n-- shop/crds/things.yaml --\n" +
			`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.b.example}, spec: {image: "early:1"}}`,
		"holds the value of key in the Secret login": "-- apps/kustomization.yaml --\n" +
			`{secretGenerator: [{name: login, literals: [key=correct-horse], options: {disableNameSuffixHash: true}}],
			configMapGenerator: [{name: settings, literals: ["script=run --key correct-horse --image=docker.io/library/task:1"]}]}`,
	} {
		t.Run(want, func(t *testing.T) {
			gitopstest.Checkout(t, checkout+strings.ReplaceAll(files, "\t", " "))
			update, err := write(t)
			if err == nil || !strings.Contains(fmt.Sprint(err, update.Findings), want) {
				t.Errorf("got %v, %v", err, update.Findings)
			}
			if !errors.Is(update.Write(), render.ErrFindings) {
				t.Error("it can be written")
			}
		})
	}
}

func TestNoPatchHoldsWhatOnlyTheClusterKnows(t *testing.T) {
	const fromSecret = "valuesFrom: [{kind: Secret, name: private, targetPath: tag}]"
	const text = `{apiVersion: v1, kind: ConfigMap, metadata: {name: tasks}, data: {a.yaml: "image: docker.io/library/task:1\nnote: %s\n"}}`
	for name, c := range map[string]struct{ old, with, template, refusal string }{
		"a tag":  {`values: {tag: "1"}`, fromSecret, "", "would hold a value from a Secret"},
		"a text": {`values: {tag: "1"}`, `values: {tag: "1"}` + "\n  " + strings.Replace(fromSecret, "tag", "key", 1), fmt.Sprintf(text, "{{ .Values.key }}"), "would hold a value from a Secret"},
		"a password": {`values: {tag: "1"}`, `values: {tag: "1"}` + "\n  " + strings.Replace(fromSecret, "tag", "key", 1),
			`{apiVersion: v1, kind: Pod, metadata: {name: db}, spec: {containers: [{name: db, image: "db:1", args: [{{ .Values.key }}]}]}}`, ""},
		"a commit": {"chart: shop,", "chart: shop, reconcileStrategy: Revision,", fmt.Sprintf(text, "{{ .Chart.Version }}"), "would hold the chart's version"},
	} {
		t.Run(name, func(t *testing.T) {
			gitopstest.Checkout(t, checkout+"-- shop/templates/more.yaml --\n"+c.template)
			gitopstest.Git(t, "commit", "--quiet", "--allow-empty", "--message=first")
			replace(t, "apps/release.yaml", c.old, c.with)
			update, err := write(t)
			if (err != nil) != (c.refusal != "") || !strings.Contains(fmt.Sprint(update.Findings), c.refusal) {
				t.Fatalf("got %v, %v", err, update.Findings)
			}
			if err == nil && strings.Contains(testkit.ReadFile(t, "deploy/kustomization.yaml"), manifest.Placeholder) {
				t.Error("the overlay holds a placeholder")
			}
		})
	}
}
