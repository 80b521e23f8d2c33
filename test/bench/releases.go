//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

const (
	helmRepository = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts}, spec: {url: %q}}\n"
	helmRelease    = `---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app-%[1]d, namespace: team-%[1]d}
spec:
  chart: {spec: {chart: web, version: 0.1.0, sourceRef: {kind: HelmRepository, name: charts}}}
  values: {image: {tag: "1.%[1]d"}}
`
	// serialLoop renders the same releases from a chart that is on the disk already.
	serialLoop = `for i in $(seq 60); do "$HELM_BIN" template app-$i "$0" --namespace team-$i --set-string image.tag=1.$i --skip-tests || exit; done`
)

// serveChart makes a Helm the one in use, and serves the chart that its helm create writes into folder.
func serveChart(helm, folder string) *httptest.Server {
	if err := errors.Join(os.Setenv("HELM_BIN", tool(helm)), os.Setenv("XDG_CACHE_HOME", filepath.Join(folder, "cache"))); err != nil {
		log.Fatal(err)
	}
	shell(folder, `mkdir "$0" && cd "$0" && "$HELM_BIN" create web && "$HELM_BIN" package web && "$HELM_BIN" repo index .`)
	return httptest.NewServer(http.FileServer(http.Dir(folder)))
}

// shell gives a script the folder as $0.
func shell(folder, script string) {
	if out, err := exec.CommandContext(context.Background(), "sh", "-ec", script, folder).CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, out)
	}
}

// releases times check of HelmReleases of that chart.
func (b *bench) releases() {
	fmt.Println("\n| Helm | 60 releases | A serial loop | Times as long | 600 releases | Times as long as 60 |\n|---|--:|--:|--:|--:|--:|")
	for _, name := range []string{"helm3", "helm4"} {
		folder := filepath.Join(b.folder, name)
		server := serveChart(name, folder)
		check := func(count int) job {
			return job{b.repeat("releases", fmt.Sprintf(helmRepository, server.URL), helmRelease, count), []string{b.binary, "check"}}
		}
		// The first run fills the cache.
		check(1).once()
		m := measure(2*slowRounds-1, check(60), job{os.DevNull, []string{"sh", "-c", serialLoop, filepath.Join(folder, "web")}}, check(600))
		server.Close()
		fmt.Printf("| %s | %.1f s | %.1f s | %.2f | %.1f s | %.1f |\n", name, m[0].milliseconds/1000, m[1].milliseconds/1000,
			m[0].milliseconds/m[1].milliseconds, m[2].milliseconds/1000, m[2].milliseconds/m[0].milliseconds)
	}
}

// overlay times it for 60 such releases, each of which needs patches, beside check of its built result.
func (b *bench) overlay() {
	if err := os.Setenv("PATH", filepath.Dir(tool("kustomize"))+":"+os.Getenv("PATH")); err != nil {
		log.Fatal(err)
	}
	fmt.Println("\n| Helm | `overlay` | `check` of its result | Times as long |\n|---|--:|--:|--:|")
	for _, name := range []string{"helm3", "helm4"} {
		folder := filepath.Join(b.folder, "overlay-"+name)
		server := serveChart(name, folder)
		releases := b.repeat("releases", fmt.Sprintf(helmRepository, server.URL), helmRelease, 60)
		shell(folder, fmt.Sprintf(`cd "$0" && mkdir apps && cp %q apps/all.yaml && echo 'resources: [all.yaml]' > apps/kustomization.yaml
			echo 'images: [{match: nginx, digest: %s}]' > policy.yaml
			%q overlay apps --out deploy -p policy.yaml && kustomize build deploy > built.yaml`, releases, testkit.Digest("a"), b.binary))
		policy := "--policy=" + folder + "/policy.yaml"
		m := measure(2*slowRounds-1,
			job{os.DevNull, []string{b.binary, "overlay", folder + "/apps", "--out", folder + "/deploy", policy}},
			job{folder + "/built.yaml", []string{b.binary, "check", policy}})
		server.Close()
		fmt.Printf("| %s | %.1f s | %.1f s | %.2f |\n", name, m[0].milliseconds/1000, m[1].milliseconds/1000, m[0].milliseconds/m[1].milliseconds)
	}
}
