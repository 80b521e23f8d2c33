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
)

// useHelm makes a Helm the one in use, and puts the cache into a folder.
func useHelm(helm, folder string) {
	if err := errors.Join(os.Setenv("HELM_BIN", tool(helm)), os.Setenv("XDG_CACHE_HOME", filepath.Join(folder, "cache"))); err != nil {
		log.Fatal(err)
	}
}

// serveChart serves the chart that helm create writes into folder.
func serveChart(helm, folder string) *httptest.Server {
	useHelm(helm, folder)
	shell(folder, `mkdir "$0" && cd "$0" && "$HELM_BIN" create web && "$HELM_BIN" package web && "$HELM_BIN" repo index .`)
	return httptest.NewServer(http.FileServer(http.Dir(folder)))
}

// shell gives a script the folder as $0.
func shell(folder, script string) {
	if out, err := exec.CommandContext(context.Background(), "sh", "-ec", script, folder).CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, out)
	}
}

// overlay times it with a warm cache for 60 releases of that chart, each of which needs patches.
func (b *bench) overlay() {
	fmt.Println("\n| Helm | `overlay` |\n|---|--:|")
	for _, name := range []string{"helm3", "helm4"} {
		folder := filepath.Join(b.folder, "overlay-"+name)
		server := serveChart(name, folder)
		releases := b.repeat("releases", fmt.Sprintf(helmRepository, server.URL), helmRelease, 60)
		shell(folder, fmt.Sprintf(`cd "$0" && mkdir apps && cp %q apps/all.yaml && echo 'resources: [all.yaml]' > apps/kustomization.yaml
			echo 'images: [{match: nginx, digest: %s}]' > policy.yaml
			%q overlay apps --out deploy -p policy.yaml`, releases, testkit.Digest("a"), b.binary))
		policy := "--policy=" + folder + "/policy.yaml"
		m := measure(2*slowRounds-1,
			job{input: os.DevNull, args: []string{b.binary, "overlay", folder + "/apps", "--out", folder + "/deploy", policy}})
		server.Close()
		fmt.Printf("| %s | %.1f s |\n", name, m[0].milliseconds/1000)
	}
}
