//go:build linux

package main

import (
	"fmt"
	"path/filepath"
)

const (
	origin            = "https://git.example/deploy"
	fluxKustomization = `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %s, namespace: flux-system}
spec:
  path: %s
  sourceRef: {kind: GitRepository, name: flux-system}
`
	gitRepository = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, " +
		"metadata: {name: flux-system, namespace: flux-system}, spec: {url: '" + origin + "', ref: {branch: main}}}\n"
	applicationSet = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: apps, namespace: argocd}
spec:
  goTemplate: true
  generators: [{git: {repoURL: "` + origin + `", revision: HEAD, directories: [{path: "apps/*"}]}}]
  template:
    metadata: {name: "{{ .path.basename }}"}
    spec:
      source: {repoURL: "` + origin + `", path: "{{ .path.path }}"}
      destination: {namespace: "{{ .path.basename }}"}
`
)

// fluxRoot returns the files that Flux's bootstrap writes.
func fluxRoot() map[string]string {
	return map[string]string{
		"clusters/prod/flux-system/kustomization.yaml": "resources: [sync.yaml]",
		"clusters/prod/flux-system/sync.yaml":          gitRepository + fmt.Sprintf(fluxKustomization, "flux-system", "clusters/prod"),
	}
}

// repository writes a checkout with a kustomization for each app, which Flux or an ApplicationSet deploys.
func (b *bench) repository(isFlux bool, count int) string {
	folder := filepath.Join(b.folder, fmt.Sprintf("repository-%t-%d", isFlux, count))
	files := map[string]string{"root/apps.yaml": applicationSet}
	if isFlux {
		files = fluxRoot()
	}
	for i := range count {
		app := fmt.Sprintf("app-%d", i)
		files["apps/"+app+"/kustomization.yaml"] = "resources: [web.yaml]"
		files["apps/"+app+"/web.yaml"] = fmt.Sprintf(deployment, i)
		if isFlux {
			files["clusters/prod/"+app+".yaml"] = fmt.Sprintf(fluxKustomization, app, "apps/"+app) + "  targetNamespace: " + app + "\n"
		}
	}
	writeFiles(folder, files)
	shell(folder, `cd "$0" && git init -q -b main && git remote add origin `+origin)
	return folder
}

// trees times check with an empty cache, from the top of such a checkout.
func (b *bench) trees() {
	fmt.Println("\n| Apps of | 60 | 600 | Times as long | Peak memory at 600 |\n|---|--:|--:|--:|--:|")
	for _, isFlux := range []bool{true, false} {
		check := func(count int) job {
			p := pullRequests{bench: b, checkout: b.repository(isFlux, count), cache: filepath.Join(b.folder, "cache")}
			useHelm("helm4", b.folder)
			return p.run(p.emptyCache, "check")
		}
		m, name := measure(2*slowRounds-1, check(60), check(600)), "An ApplicationSet"
		if isFlux {
			name = "Flux Kustomizations"
		}
		fmt.Printf("| %s | %.2f s | %.2f s | %.1f | %.0f MiB |\n", name, m[0].milliseconds/1000, m[1].milliseconds/1000,
			m[1].milliseconds/m[0].milliseconds, m[1].peakMiB)
	}
}
