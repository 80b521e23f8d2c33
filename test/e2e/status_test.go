//go:build e2e

package e2e

import (
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

const livePods = "kubectl get -n $HELM_NAMESPACE pods -o json"

// actAsKubelet reports that every pod which has not started runs imageID.
func (c cluster) actAsKubelet(imageID string) {
	c.t.Helper()
	const pending = "kubectl get -n $HELM_NAMESPACE pods --field-selector status.phase=Pending -o name"
	c.write("status.json", fmt.Sprintf(`{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}], "containerStatuses": [
  {"name": "web", "image": "web", "imageID": %q, "ready": true, "restartCount": 0, "state": {"running": {"startedAt": "2020-01-01T00:00:00Z"}}}]}}`, imageID))
	c.eventually(pending + " | grep pod/")
	c.run("kubectl patch -n $HELM_NAMESPACE $(" + pending + ") --subresource=status --patch-file status.json")
}

func statusSeesAnOldBuild(c cluster) {
	registry := testkit.NewRegistry(c.t, false, nil)
	c.writeChart(webFile)
	c.run("sed -i s/ghcr.io/" + registry.Host + "/ chart/templates/0.yaml && cp examples/latest/pinfloat.yaml policy.yaml")
	repository := registry.Host + "/acme/web"
	first := registry.Push(c.t, "acme/web:latest", "linux/amd64", "linux/arm64")
	c.fails(livePods+" | pinfloat status", "has no pods")

	c.run("helm install app chart")
	c.eventually(livePods + " | pinfloat status | grep 'unknown .*no imageID yet'")
	c.actAsKubelet("docker-pullable://" + repository + "@" + first)
	c.run(livePods+" | pinfloat status", "Deployment/web", "current")

	// A push and an upgrade ship nothing, and status says so.
	second := registry.Push(c.t, "acme/web:latest", "linux/amd64", "linux/arm64")
	c.run("helm upgrade app chart")
	c.refused(livePods+" | pinfloat status -o json", `"state": "stale"`, `"running": "`+first, `"wanted": "`+second)
	c.refused("kubectl get -n $HELM_NAMESPACE pods -o yaml | pinfloat status", "Deployment/web", "stale")
	c.refused("kubectl get --raw /api/v1/namespaces/$HELM_NAMESPACE/pods | pinfloat status", "Deployment/web", "stale")

	c.run("helm template app chart | pinfloat lock -p policy.yaml && " + upgrade)
	_, config := registry.Parts(c.t, "acme/web:latest", "linux/arm64")
	c.actAsKubelet(config)
	c.eventually(livePods + " | pinfloat status -p policy.yaml")
	c.run(livePods+" | pinfloat status -p policy.yaml", "current", "the lock file gives", "!unknown")

	// The page's commands are for the whole cluster and for prod, and other tests' pods are in this cluster too.
	own := strings.NewReplacer("-A", "-n $HELM_NAMESPACE", "-n prod", "-n $HELM_NAMESPACE", "pinfloat.yaml", "policy.yaml")
	const page = "docs/status.md"
	for _, command := range []string{firstBlock(c.t, testkit.ReadFile(c.t, root+"/"+page), "sh"), commandsUnder(c.t, page, "With a policy")} {
		c.run(own.Replace(command), "Deployment/web", "current")
	}
}
