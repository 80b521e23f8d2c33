//go:build e2e

package e2e

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// startControlPlane returns a kubeconfig's path. It starts no kubelet, so pods never run.
func startControlPlane(t *testing.T) string {
	t.Helper()
	s, ports, token := newShell(t, "kubectl"), freePorts(t, 3), rand.Text()
	etcd := "http://127.0.0.1:" + ports[0]
	s.writeKeyPair()
	s.write("tokens.csv", token+",admin,1,system:masters\n")
	s.write("kubeconfig", fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%s", certificate-authority: tls.crt}}]
users: [{name: admin, user: {token: %q}}]
contexts: [{name: test, context: {cluster: test, user: admin}}]
`, ports[2], token))
	s.run("chmod 600 kubeconfig")
	s.serve("grep -q 'ready to serve client requests' etcd.log", "etcd", "--data-dir=etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd, "--listen-peer-urls=http://127.0.0.1:"+ports[1])
	s.serve("kubectl --kubeconfig kubeconfig get --raw /readyz", "kube-apiserver", "--etcd-servers="+etcd, "--bind-address=127.0.0.1", "--secure-port="+ports[2],
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--token-auth-file=tokens.csv",
		"--service-account-issuer=https://test.invalid", "--service-account-key-file=tls.key", "--service-account-signing-key-file=tls.key",
		"--service-cluster-ip-range=10.0.0.0/24", "--disable-admission-plugins=ServiceAccount", "--kubelet-preferred-address-types=InternalIP")
	s.serve("grep -q 'Caches are synced' kube-controller-manager.log", "kube-controller-manager", "--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0",
		"--controllers=ttl-after-finished-controller,job-controller,garbage-collector-controller,deployment-controller,replicaset-controller")
	return s.dir + "/kubeconfig"
}

// cluster is a shell whose Helm and kubectl work in a namespace of their own.
type cluster struct {
	*shell
	helmVersion string
}

func (c cluster) get(object, path string) string {
	c.t.Helper()
	return c.run("kubectl get -n $HELM_NAMESPACE " + object + " -o 'jsonpath={" + path + "}'")
}

func (c cluster) wantField(object, path, want string) {
	c.t.Helper()
	if got := c.get(object, path); got != want {
		c.t.Fatalf("%s %s is %q, want %q", object, path, got, want)
	}
}

// refused wants an upgrade to fail. Helm may print to stdout on the way.
func (c cluster) refused(line string, wanted ...string) {
	c.t.Helper()
	c.fails(line+" >&2", wanted...)
}

func (c cluster) writeChart(manifests ...string) {
	c.write("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 0.1.0}")
	for i, manifest := range manifests {
		c.write(fmt.Sprintf("chart/templates/%d.yaml", i), testkit.ReadFile(c.t, c.dir+"/examples/"+manifest))
	}
}

const (
	firstImage = ".spec.template.spec.containers[0].image"
	generation = ".metadata.generation"
	upgrade    = "helm upgrade --install app chart --post-renderer pinfloat --post-renderer-args --policy=policy.yaml"
	webFile    = "latest/deployment.yaml"
	jobFile    = "kustomize/base/job.yaml"
)

func TestOnARealAPIServer(t *testing.T) {
	kubeconfig := startControlPlane(t)
	for name, scenario := range map[string]func(*shell){
		"refusals": checksAgreeWithTheServer, "bare-pod": podNotesAgreeWithTheServer, "pull-secrets": pullSecretsSurviveTheServer,
		"kustomize-page": followTheKustomizePage, "terraform": followTheTerraformSection, "argocd-install": installAsTheArgoCDPageSays,
	} {
		t.Run(name, func(t *testing.T) {
			s := newShell(t, "kubectl")
			s.env = append(s.env, "KUBECONFIG="+kubeconfig)
			scenario(s)
		})
	}
	for name, scenario := range map[string]func(cluster){
		"reset-values": staleDigestCannotReturn, "lock-moves": rollsWhenTheLockMoves, "adoption": adoptionChangesNoTemplate,
		"failed-check": failedCheckLeavesTheRelease, "ttl": finishedJobIsRemoved, "on-change": changedJobUpgrades,
		"status": statusSeesAnOldBuild, "readme": followTheReadme, "helm-page": followTheHelmPage, "helmfile-page": followTheHelmfilePage,
	} {
		inNamespaces(t, kubeconfig, name, scenario)
	}
}

// inNamespaces runs a scenario under each Helm.
func inNamespaces(t *testing.T, kubeconfig, name string, scenario func(cluster)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		withEachHelm(t, func(s *shell, version string) {
			s.env = append(s.env, "KUBECONFIG="+kubeconfig, "HELM_NAMESPACE="+name+version)
			s.run("kubectl create namespace $HELM_NAMESPACE")
			scenario(cluster{s, version})
		}, "kubectl")
	})
}

func staleDigestCannotReturn(c cluster) {
	c.run("helm install" + ingest + " --set image.digest=" + unguarded)
	c.run("helm upgrade --reset-values" + ingest + unguarded)
	c.wantField("deployment/ingest", firstImage, floatingImage)
	c.wantField("deployment/ingest", firstImage+"PullPolicy", "Always")
	c.wantField("deployment/ingest", generation, "1")
	drift := "helm get manifest ingest | pinfloat diff --exit-code -p examples/stale-digest/pinfloat.yaml"
	c.run(drift)

	// Without the flag the failure is back, and diff sees it.
	c.run("helm upgrade --reset-values" + ingest)
	c.want("the image", c.get("deployment/ingest", firstImage), []string{floatingImage + "@sha256:"})
	c.refused(drift, "+          imagePullPolicy: Always")
}

func rollsWhenTheLockMoves(c cluster) {
	registry := testkit.NewRegistry(c.t, false, nil)
	c.writeChart(webFile)
	rollouts := 0
	for _, rule := range []string{"mode: pin", "rollOnChange: true"} {
		c.write("policy.yaml", "images: [{match: '*', "+rule+"}]\nmirrors: [{from: ghcr.io, to: '"+registry.Host+"'}]")
		for _, pushed := range []bool{true, false, true} {
			if pushed {
				registry.Push(c.t, "acme/web:latest")
				rollouts++
			}
			c.run("helm template app chart | pinfloat lock --update -p policy.yaml && " + upgrade)
			c.wantField("deployment/web", generation, fmt.Sprint(rollouts))
		}
	}
}

func adoptionChangesNoTemplate(c cluster) {
	c.writeChart(webFile, jobFile)
	c.write("policy.yaml", "jobs: [{ttlSecondsAfterFinished: 7d}]")
	c.run("helm install app chart")
	web, job := c.get("deployment/web", ".spec.template"), c.get("job/warm-cache", ".spec.template")
	c.run(upgrade)
	c.wantField("deployment/web", ".spec.template", web)
	c.wantField("deployment/web", generation, "1")
	c.wantField("job/warm-cache", ".spec.template", job)
	c.wantField("job/warm-cache", ".spec.ttlSecondsAfterFinished", "604800")
}

func failedCheckLeavesTheRelease(c cluster) {
	c.writeChart(webFile, jobFile)
	c.write("policy.yaml", "")
	c.run(upgrade)
	state := "helm history app && helm get manifest app && kubectl get -n $HELM_NAMESPACE deployment/web -o yaml"
	before := c.run(state)
	c.run("sed -i 's|ghcr.io/acme/web||' chart/templates/0.yaml")
	c.refused(upgrade, `Deployment/web (app/templates/0.yaml), container "web": image ":latest" has no repository`)
	c.write("policy.yaml", "imagse: []")
	c.refused(upgrade, `did you mean "images"`)
	if after := c.run(state); after != before {
		c.t.Fatalf("the release changed from\n%s\nto\n%s", before, after)
	}
}

func finishedJobIsRemoved(c cluster) {
	c.writeChart(jobFile)
	c.write("policy.yaml", "jobs: [{ttlSecondsAfterFinished: 1s}]")
	c.run(upgrade)
	c.eventually("kubectl get -n $HELM_NAMESPACE pods -o name | grep warm-cache")
	c.wantField("job/warm-cache", ".spec.ttlSecondsAfterFinished", "1")
	c.run(`kubectl patch -n $HELM_NAMESPACE $(kubectl get -n $HELM_NAMESPACE pods -o name) --subresource=status -p '{"status":{"phase":"Succeeded"}}'`)
	c.eventually(`jobs=$(kubectl get -n $HELM_NAMESPACE jobs -o name) && test -z "$jobs"`)
}

func changedJobUpgrades(c cluster) {
	c.writeChart(jobFile)
	pin := func(onChange, digit string) string {
		c.write("policy.yaml", "images: [{match: '*', digest: "+testkit.Digest(digit)+"}]\njobs: [{onChange: "+onChange+"}]")
		return upgrade
	}
	c.run(pin("warn", "a"))
	c.refused(pin("warn", "b"), "field is immutable")
	c.run("helm uninstall app --wait")

	c.run(pin("keep", "a"))
	c.run(pin("keep", "b"))
	c.wantField("job/warm-cache", firstImage, "curlimages/curl:8.10.1")

	c.run(pin("rename", "a"))
	first := c.get("jobs", ".items[*].metadata.name")
	c.run(pin("rename", "a"))
	c.wantField("jobs", ".items[*].metadata.name", first)
	c.run(pin("rename", "b"))
	if second := c.get("jobs", ".items[*].metadata.name"); second == first || !strings.HasPrefix(second, "warm-cache-") {
		c.t.Fatalf("the Jobs went from %q to %q", first, second)
	}
	c.wantField("jobs", ".items[*]"+firstImage, "curlimages/curl:8.10.1@"+testkit.Digest("b"))
}
