//go:build e2e

package e2e

import (
	"reflect"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

func TestSidecarPatchAndChartValuesAgree(t *testing.T) {
	s := newShell(t, "kustomize")
	s.write("examples/argocd/repo-server.yaml", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: argocd-repo-server},
  spec: {template: {spec: {containers: [{name: argocd-repo-server}], volumes: [{name: var-files}, {name: plugins}]}}}}`)
	s.write("examples/argocd/kustomization.yaml", "{resources: [repo-server.yaml], patches: [{path: repo-server-patch.yaml}]}")
	documents, err := testkit.Documents([]byte(s.run("kustomize build examples/argocd && echo --- && cat examples/argocd/values.yaml")))
	testkit.Must(t, err)
	pod, values := testkit.Get[any](documents[0], "spec", "template", "spec"), testkit.Get[any](documents[1], "repoServer")
	containers, volumes := testkit.Get[[]any](pod, "containers"), testkit.Get[[]any](pod, "volumes")
	if len(containers) != 2 || len(volumes) != 3 {
		t.Fatalf("the patch must add one container and one volume: %v", pod)
	}
	if !reflect.DeepEqual(containers[:1], testkit.Get[any](values, "extraContainers")) || !reflect.DeepEqual(volumes[:1], testkit.Get[any](values, "volumes")) {
		t.Errorf("the patch gives %v, the values %v", pod, values)
	}
}
