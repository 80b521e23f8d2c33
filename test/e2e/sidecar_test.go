//go:build e2e

package e2e

import (
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// repoServer has as much of Argo CD's Deployment as the patch needs.
const repoServer = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: argocd-repo-server}, spec: {selector: {matchLabels: {app: repo-server}},
  template: {metadata: {labels: {app: repo-server}}, spec: {containers: [{name: argocd-repo-server, image: argocd}],
  volumes: [{name: var-files, emptyDir: {}}, {name: plugins, emptyDir: {}}]}}}}`

// installAsTheArgoCDPageSays pushes the image for one platform, since a second would have to compile every dependency.
func installAsTheArgoCDPageSays(s *shell) {
	registry := startOpenRegistry(s.t)
	clone := inClone(s.t, "kubectl", "crane")
	clone.env = append(clone.env, "KUBECONFIG="+strings.TrimSpace(s.run("echo $KUBECONFIG")), "MAKEFLAGS=ARCHES="+runtime.GOARCH)
	clone.run("kubectl create namespace argocd && kubectl -n argocd apply -f - <<< '" + repoServer + "'")
	clone.run(strings.ReplaceAll(commandsUnder(s.t, "docs/argocd.md", "Install"), "registry.example.com", registry))
	image := registry + "/pinfloat:1"
	pinned := image + "@" + strings.TrimSpace(clone.run("crane digest "+image))
	clone.run("kubectl -n argocd get deployment argocd-repo-server -o yaml", pinned)
	clone.run("cat bin/values.yaml", pinned)
	clone.run("crane manifest "+image, "image.index", `"architecture":"`+runtime.GOARCH)
	clone.run("crane config "+image, `"User":"65532:65532"`)
	clone.run("test \"$(crane export " + image + " - | tar t)\" = pinfloat && pinfloat version")
}

func TestSidecarPatchAndChartValuesAgree(t *testing.T) {
	s := newShell(t, "kustomize")
	s.write("examples/argocd/repo-server.yaml", repoServer)
	s.write("examples/argocd/kustomization.yaml", "{resources: [repo-server.yaml], patches: [{path: repo-server-patch.yaml}]}")
	documents, err := testkit.Documents([]byte(s.run("kustomize build examples/argocd && echo --- && cat examples/argocd/values.yaml")))
	testkit.Must(t, err)
	pod, values := testkit.Get[any](documents[0], "spec", "template", "spec"), testkit.Get[any](documents[1], "repoServer")
	containers, volumes := testkit.Get[[]any](pod, "containers"), testkit.Get[[]any](pod, "volumes")
	if len(containers) != 2 || len(volumes) != 4 {
		t.Fatalf("the patch must add one container and two volumes: %v", pod)
	}
	// The chart knows the repo-server's image, and the patch must name it.
	sidecars := testkit.Get[[]any](values, "extraContainers")
	delete(testkit.Get[map[string]any](containers[0]), "image")
	delete(testkit.Get[map[string]any](sidecars[0]), "image")
	if !reflect.DeepEqual([]any{containers[:1], volumes[:2], testkit.Get[any](pod, "initContainers")},
		[]any{sidecars, testkit.Get[any](values, "volumes"), testkit.Get[any](values, "initContainers")}) {
		t.Errorf("the patch gives %v, the values %v", pod, values)
	}
}
