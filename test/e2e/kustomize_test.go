//go:build e2e

package e2e

import (
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

const pinnedWeb = "ghcr.io/acme/web:1.4@sha256:"

func TestKustomizePipe(t *testing.T) {
	s := newShell(t, "kustomize")
	s.run("kustomize build examples/kustomize/prod | pinfloat -p examples/kustomize/prod/pinfloat.yaml", pinnedWeb, "completions: 1")
	s.run("cd examples/kustomize/prod && ARGOCD_APP_SOURCE_PATH=examples/kustomize/prod pinfloat argocd generate", pinnedWeb, "!ttlSeconds")
}

func TestTheExampleOverlayIsCurrent(t *testing.T) {
	s := newShell(t, "kustomize", "kubectl")
	s.dir += "/examples"
	s.run(firstBlock(t, testkit.Section(t, root+"/examples/README.md", "kustomize"), "sh"), "kustomize/overlay/kustomization.yaml is unchanged")
	s.run("kubectl kustomize kustomize/overlay", pinnedWeb, "!ttlSeconds")
}

func TestKustomizeFunction(t *testing.T) {
	s := newShell(t, "kustomize", "kubectl")
	const folder = " examples/kustomize/function"
	s.run("kustomize build --enable-alpha-plugins --enable-exec"+folder, pinnedWeb, "completions: 1", "!config.kubernetes.io", "!kind: Policy")
	// The docs warn of these two.
	s.run("kustomize build --enable-alpha-plugins"+folder, "!"+pinnedWeb)
	s.run("kubectl kustomize --enable-alpha-plugins"+folder, "!"+pinnedWeb)

	// It runs in the kustomization's folder, and its warnings reach the user.
	s.write("examples/kustomize/function/pinfloat.yaml", "images: [{match: curlimages/curl, mode: keep, tag: base}]")
	s.run("kustomize build --enable-alpha-plugins --enable-exec"+folder+" 2>&1", "curlimages/curl:base", "[job-ttl-rerun]")
	s.run(`printf 'jobs: [{onChange: rename}]\n' >> examples/kustomize/function/policy.yaml`)
	s.run("kustomize build --enable-alpha-plugins --enable-exec"+folder, "name: warm-cache-")
	s.run("sed -i 's|ghcr.io/acme/web||' examples/kustomize/base/deployment.yaml")
	s.fails("kustomize build --enable-alpha-plugins --enable-exec"+folder, "has no repository", "must-match")
}

func TestKustomizeFunctionWithAConfigMap(t *testing.T) {
	s := newShell(t, "kustomize")
	s.write("app/kustomization.yaml", `{resources: [objects.yaml], namePrefix: prod-, transformers: [function.yaml],
  configMapGenerator: [{name: settings, literals: [a=b]}]}`)
	s.write("app/function.yaml", `{apiVersion: v1, kind: ConfigMap, data: {policy: policies/prod.yaml},
  metadata: {name: pinfloat, annotations: {config.kubernetes.io/function: "exec: {path: pinfloat}"}}}`)
	s.write("app/policies/prod.yaml", "{images: [{match: app, tag: '2'}], jobs: [{onChange: rename}]}")
	s.write("app/objects.yaml", `{apiVersion: batch/v1, kind: Job, metadata: {name: migrate},
  spec: {template: {spec: {restartPolicy: Never, containers: [{image: app, envFrom: [{configMapRef: {name: settings}}]}]}}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: sample, annotations: {config.kubernetes.io/local-config: "true"}}, spec: {containers: [{image: ":x"}]}}
`)
	s.run("kustomize build --enable-alpha-plugins --enable-exec app 2>&1", "image: app:2", "name: prod-migrate-", `ConfigMap "settings"`, "[generated-name]", "!sample")
}
