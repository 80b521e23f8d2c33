//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"testing"
)

const (
	ingest        = " ingest examples/stale-digest/chart"
	floatingImage = "ghcr.io/acme/ingestor:0.3"
	guardRefusal  = "drops the label pinfloat.dev/guard"
	guardLabel    = `.metadata.labels.pinfloat\.dev/guard`
)

var (
	unguarded = postRenderer("examples/stale-digest/pinfloat.yaml")
	guarded   = unguarded + " --post-renderer-args --policy=examples/stale-digest/guard.yaml"
)

// TestGuard has a control plane of its own, since an admission policy holds for all of a cluster.
func TestGuard(t *testing.T) {
	kubeconfig := startControlPlane(t)
	admin := newShell(t, "kubectl")
	admin.env = append(admin.env, "KUBECONFIG="+kubeconfig)
	admin.run("kubectl create deployment probe --image=probe:1 && kubectl label deployment/probe pinfloat.dev/guard=enabled")
	// The API server takes a moment to load a policy.
	const probe = "kubectl label --dry-run=server deployment/probe pinfloat.dev/guard- >probe.log 2>&1"
	admin.run(commandsUnder(t, "docs/enforcing.md", "The guard"))
	admin.eventually("! " + probe + " && grep -q 'denied request' probe.log")

	for name, scenario := range map[string]func(cluster){
		"refusal": guardRefusesAnUpgradeWithoutTheFlag, "lifted": guardIsLiftedByThePolicy, "emergency": guardIsLiftedAsItsRefusalSays,
		"limits": guardHasItsDocumentedLimits, "enforced": enforcedFileHoldsTheGuard,
	} {
		inNamespaces(t, kubeconfig, name, scenario)
	}
	guardCoversItsKindsOnly(admin)

	admin.run("pinfloat guard --action warn | kubectl apply -f -")
	admin.eventually(probe + " && grep -q 'Warning: .*" + guardRefusal + "' probe.log")
	admin.run("pinfloat guard --action audit | kubectl apply -f -")
	admin.eventually(probe + " && ! grep -q Warning probe.log")
}

func guardRefusesAnUpgradeWithoutTheFlag(c cluster) {
	c.run("helm install" + ingest + unguarded)
	template := c.get("deployment/ingest", ".spec.template")
	c.run("helm upgrade" + ingest + guarded)
	c.wantField("deployment/ingest", guardLabel, "enabled")
	c.wantField("deployment/ingest", ".spec.template", template)

	// A chart that upgrades itself tries again and again, and its history is cut.
	for range 3 {
		c.refused("helm upgrade --history-max 2 --reset-values"+ingest, guardRefusal, "--post-renderer")
		c.wantField("deployment/ingest", firstImage, floatingImage)
	}

	c.run("helm upgrade --reset-values" + ingest + guarded)
	c.wantField("deployment/ingest", ".spec.template", template)
	c.run("kubectl scale -n $HELM_NAMESPACE deployment/ingest --replicas=2")
	c.run("kubectl rollout restart -n $HELM_NAMESPACE deployment/ingest")
	c.run("helm uninstall ingest --wait")
	c.run("kubectl get -n $HELM_NAMESPACE deployments -o name", "!ingest")
}

func guardIsLiftedByThePolicy(c cluster) {
	c.run("helm install" + ingest + guarded)
	// Taking the key out of the policy drops the label too.
	c.refused("helm upgrade"+ingest+unguarded, guardRefusal, "guard: false")
	c.write("examples/stale-digest/guard.yaml", "guard: false")
	c.run("helm upgrade" + ingest + guarded)
	c.wantField("deployment/ingest", guardLabel, "disabled")
	c.run("helm upgrade --reset-values" + ingest)
	c.want("the image", c.get("deployment/ingest", firstImage), []string{floatingImage + "@sha256:"})
}

func guardIsLiftedAsItsRefusalSays(c cluster) {
	c.run("helm install" + ingest + guarded)
	_, refusal, _ := c.try("helm upgrade" + ingest)
	command := regexp.MustCompile(`kubectl label .*?=disabled`).FindString(refusal)
	if command == "" {
		c.t.Fatalf("the refusal gives no command: %s", refusal)
	}
	c.run(command)
	c.run("helm upgrade" + ingest)
	c.want("the image", c.get("deployment/ingest", firstImage), []string{floatingImage + "@sha256:"})

	restore := "helm upgrade" + ingest + guarded
	if c.helmVersion == "4" {
		c.refused(restore, `conflict with "kubectl-label"`)
		restore += " --force-conflicts"
	}
	c.run(restore)
	c.wantField("deployment/ingest", guardLabel, "enabled")
	c.refused("helm upgrade"+ingest, guardRefusal)
}

func guardHasItsDocumentedLimits(c cluster) {
	c.write("examples/stale-digest/chart/templates/settings.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: {{ .Values.mode | quote }}}}")
	c.run("helm install --set mode=first" + ingest)
	c.run("helm upgrade --set mode=first" + ingest + guarded)

	c.refused("helm upgrade --set mode=second"+ingest, guardRefusal)
	c.wantField("configmap/settings", ".data.mode", "second")
	c.wantField("deployment/ingest", firstImage, floatingImage)
	c.run("helm rollback ingest 2")
	c.wantField("configmap/settings", ".data.mode", "first")

	c.refused("helm rollback ingest 1", guardRefusal)
	c.wantField("deployment/ingest", firstImage, floatingImage)
	if c.helmVersion == "3" {
		// It patches from the refused revision, which has no label to drop.
		c.run("helm upgrade" + ingest)
		c.want("the image", c.get("deployment/ingest", firstImage), []string{floatingImage + "@sha256:"})
		c.run("helm upgrade" + ingest + guarded)
	}
	c.refused("helm upgrade"+ingest, guardRefusal)

	// kubectl never owned the label, so it leaves that in place.
	c.run("helm template" + ingest + " | kubectl apply -n $HELM_NAMESPACE -f -")
	c.wantField("deployment/ingest", guardLabel, "enabled")
	c.want("the image", c.get("deployment/ingest", firstImage), []string{floatingImage + "@sha256:"})

	c.run("kubectl set image -n $HELM_NAMESPACE deployment/ingest ingestor=other:1")
}

func enforcedFileHoldsTheGuard(c cluster) {
	c.env = append(c.env, "PINFLOAT_ENFORCE=examples/stale-digest/platform.yaml")
	c.run("helm install" + ingest + unguarded)
	c.wantField("deployment/ingest", guardLabel, "enabled")
	c.refused("helm upgrade"+ingest+postRenderer("examples/stale-digest/team.yaml"), "the guard must stay on", "enforced by examples/stale-digest/platform.yaml")
	c.wantField("deployment/ingest", guardLabel, "enabled")
}

func guardCoversItsKindsOnly(s *shell) {
	const template = "template: {metadata: {labels: {a: b}}, spec: {restartPolicy: %s, containers: [{name: c, image: 'app:1'}]}}"
	always := "spec: {selector: {matchLabels: {a: b}}, " + fmt.Sprintf(template, "Always") + "}"
	for kind, rest := range map[string]string{
		"StatefulSet": "apiVersion: apps/v1, " + always,
		"DaemonSet":   "apiVersion: apps/v1, " + always,
		"CronJob":     "apiVersion: batch/v1, spec: {schedule: '@daily', jobTemplate: {spec: {" + fmt.Sprintf(template, "Never") + "}}}",
	} {
		s.write("object.yaml", "---\n{kind: "+kind+", metadata: {name: x}, "+rest+"}")
		s.run("pinfloat -p examples/stale-digest/guard.yaml object.yaml | kubectl apply -f -")
		s.fails("kubectl apply -f object.yaml", guardRefusal)
	}
	s.run("kubectl create configmap x && kubectl label configmap/x pinfloat.dev/guard=enabled && kubectl label configmap/x pinfloat.dev/guard-")
}
