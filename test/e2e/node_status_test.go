//go:build e2e && node

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// recordsVariable names the one folder that the sandbox shares with the machine.
const recordsVariable = "PINFLOAT_TEST_RECORDS"

var keepsRecords = flag.Bool("record", false, "replace testdata/node with what the node reports")

// statusCase is what status must say of the cluster as it is.
type statusCase struct {
	// name is that of the script which keeps the case for make test, and about is its comment.
	name, about string
	// get is what kubectl is asked for.
	get  string
	code int
	// rows are patterns that both grep -E and Go read.
	rows []string
}

// wantStatus waits until status agrees with a case. It then records what the node and the registry reported.
func (n node) wantStatus(c statusCase) {
	n.t.Helper()
	// A Node's status tells of the machine that ran the test.
	const withoutMachine = `del(.items[] | select(.kind == "Node") | (.status, .metadata.annotations))`
	check := fmt.Sprintf(`kubectl get %s -o json | yq -o json -I 0 '%s' > cluster.json
code=0; pinfloat status cluster.json > table || code=$?
cat table >&2
test $code = %d`, c.get, withoutMachine, c.code)
	for _, row := range c.rows {
		check += "\ngrep -E '" + row + "' table"
	}
	n.eventually(check)

	inputs := strings.Fields(n.run("ls cluster.json $(find . -maxdepth 1 -name 'pinfloat.*' -printf '%f ')"))
	script := fmt.Sprintf("# %s\n# make node RECORD=1 writes this file from what a real kubelet reports.\n", c.about)
	script += fmt.Sprintf("load manifests\nexpand %s\nexits %d status cluster.json\n", strings.Join(inputs, " "), c.code)
	for _, row := range c.rows {
		script += "stdout '" + row + "'\n"
	}
	for _, input := range inputs {
		script += "-- " + input + " --\n" + strings.TrimSpace(testkit.ReadFile(n.t, n.dir+"/"+input)) + "\n"
	}
	script += "-- manifests --\n" + n.builds.manifests()
	host, _, _ := strings.Cut(n.repositories, "/")
	testkit.WriteFile(n.t, os.Getenv(recordsVariable), c.name+".txtar", strings.ReplaceAll(script, host, "${REGISTRY}"))
}

func statusSeesWhatCannotStart(n node) {
	n.build("web:latest", "the running build")
	n.run("kubectl apply -f examples/latest/deployment.yaml")
	n.prints("web", "the running build")
	n.run("kubectl set image deployment/web web=$IMAGES/web:lastet")
	n.wantStatus(statusCase{
		"mistyped-tag", "A rollout is stuck on a mistyped tag, and the old pod goes on running.", "pods", 1,
		[]string{"Deployment/web +web +failing .*web:lastet .*cannot be pulled", "Deployment/web +web +current .*web:latest"},
	})
	n.run(`kubectl delete deployment/web --cascade=foreground
kubectl run unset --image unset --dry-run=client -o yaml | yq '.spec.containers[0].image = ":cpu-latest"' | kubectl apply -f -
kubectl run never --image $IMAGES/web:absent --image-pull-policy Never
kubectl run init --image $IMAGES/web --dry-run=client -o yaml | yq '.spec.initContainers = [{"name": "setup", "image": strenv(IMAGES) + "/typo:1"}]' | kubectl apply -f -`)
	n.wantStatus(statusCase{
		"cannot-start", "One image is invalid, one may not be pulled, and one holds its pod up as an init container.", "pods", 1,
		[]string{"unset +failing .*InvalidImageName", "never +failing .*ErrImageNeverPull", "setup +failing", "init +unknown .*PodInitializing"},
	})
}

func statusKnowsOtherNames(n node) {
	image := runnable(n.t, "the one build")
	first := n.builds.push(n.repositories+"/a:1", image)
	n.builds.push(n.repositories+"/a:2", repackaged(image, "another tag"))
	n.builds.push(n.repositories+"/b:1", repackaged(image, "another repository"))
	n.builds.push(n.repositories+"/c:1", indexOf(repackaged(image, "an index"), runnable(n.t, "foreign")))
	n.start("first", "a:1", "the one build")
	for name, image := range map[string]string{"manifest": "a:2", "repository": "b:1", "index": "c:1"} {
		n.start(name, image, "the one build")
	}
	// The runtime reports the name under which it first got the config, or else the cases below show nothing.
	n.wantField("pod/repository", ".status.containerStatuses[0].imageID", n.repositories+"/a@"+first)
	n.wantStatus(statusCase{
		"other-names", "The node pulled a:1 first, and reports that for every other name of its config.", "pods", 0,
		[]string{"first +current", "manifest +current", "repository +current", "index +current"},
	})

	n.build("b:1", "a new build")
	n.wantStatus(statusCase{
		"other-name-moved", "One of those tags has moved to a new build.", "pods", 1,
		[]string{"repository +stale", "manifest +current", "index +current"},
	})

	n.run("kubectl delete pod/first pod/repository && crane delete $IMAGES/a@" + first)
	n.wantStatus(statusCase{
		"first-name-deleted", "The manifest that the node reports has been deleted, and only its own repository tells of that.", "pods", 1,
		[]string{"manifest +stale .*gone from its repository", "index +unknown .*no longer has it"},
	})
}

func statusGoesByTheNodesPlatform(n node) {
	own, foreign := runnable(n.t, "the node's build"), runnable(n.t, "foreign")
	first := n.builds.push(n.repositories+"/web:1", indexOf(own, foreign))
	n.start("before", "web:1", "the node's build")
	n.builds.push(n.repositories+"/web:1", indexOf(own, runnable(n.t, "foreign, rebuilt")))
	n.run("kubectl delete pod/before && kubectl run after -l app=after --image $IMAGES/web:1 --image-pull-policy Always")
	n.prints("after", "the node's build")
	n.wantField("pod/after", ".status.containerStatuses[0].imageID", n.repositories+"/web@"+first)
	n.wantStatus(statusCase{
		"other-platform", "Only another platform was rebuilt, and the pod has just pulled the new index.", "pods,nodes", 0,
		[]string{"after +current"},
	})
	n.wantStatus(statusCase{
		"platform-untold", "Without the nodes, nothing tells whether the platform that was rebuilt is the pod's.", "pods", 0,
		[]string{"after +unknown .*add the nodes"},
	})
	n.builds.push(n.repositories+"/web:1", indexOf(runnable(n.t, "rebuilt"), foreign))
	n.wantStatus(statusCase{"own-platform", "Only the node's platform was rebuilt.", "pods,nodes", 1, []string{"after +stale"}})
}

func statusKnowsAnImportedImage(n node) {
	image := runnable(n.t, "the imported build")
	n.builds.push(n.repositories+"/web:1", indexOf(image, runnable(n.t, "foreign")))
	tag, err := name.NewTag(n.repositories + "/web:1")
	testkit.Must(n.t, err)
	testkit.Must(n.t, tarball.WriteToFile(n.dir+"/image.tar", tag, image))
	n.run("ctr --address " + containerdSocket + " --namespace k8s.io images import image.tar")
	n.eventually("ctr --address " + containerdSocket + " --namespace k8s.io images list | grep \"^$IMAGES/web:1 .*cri-containerd.image=managed\"")
	n.start("web", "web:1", "the imported build")
	config, err := image.ConfigName()
	testkit.Must(n.t, err)
	n.wantField("pod/web", ".status.containerStatuses[0].imageID", config.String())
	n.wantStatus(statusCase{"imported", "An imported image has only its config's digest.", "pods", 0, []string{"web +current"}})
	n.build("web:1", "a new build")
	n.wantStatus(statusCase{"imported-moved", "The imported image's tag has moved.", "pods", 1, []string{"web +stale"}})
}

// injectSidecar has a real webhook add a container to each pod of the namespace. It leaves no mark.
func (n node) injectSidecar(image string) {
	patch := fmt.Sprintf(`[{"op": "add", "path": "/spec/containers/-", "value": {"name": "sidecar", "image": %q}}]`, image)
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review struct{ Request struct{ UID string } }
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			n.t.Error(err)
		}
		fmt.Fprintf(w, `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": {"uid": %q, "allowed": true, "patchType": "JSONPatch", "patch": %q}}`,
			review.Request.UID, base64.StdEncoding.EncodeToString([]byte(patch)))
	}))
	n.t.Cleanup(webhook.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw})
	n.write("webhook.yaml", fmt.Sprintf(`apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: sidecar}
webhooks:
  - name: sidecar.test.invalid
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {url: %q, caBundle: %q}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
`, webhook.URL, base64.StdEncoding.EncodeToString(authority), path.Base(n.repositories)))
	n.run("kubectl apply -f webhook.yaml")
	n.eventually("kubectl run probe --image probe --dry-run=server -o yaml | grep sidecar")
}

func statusLeavesInjectedContainers(n node) {
	n.build("web:latest", "the app")
	n.build("proxy:1", "the sidecar")
	n.injectSidecar(n.repositories + "/proxy:1")
	n.write("pinfloat.yaml", "images: [{match: '*', mode: pin}]")
	const manifest = " examples/latest/deployment.yaml"
	n.run("pinfloat lock" + manifest + " && pinfloat" + manifest + " | kubectl apply -f -")
	n.prints("web", "the app")
	const withAuthors = "pods --show-managed-fields"
	n.wantStatus(statusCase{
		"injected", "A webhook added a container that the policy would pin.", withAuthors, 0,
		[]string{"web +current .*the lock file gives", "sidecar +current .*its tag has now"},
	})
	n.wantStatus(statusCase{
		"injected-untold", "Without managedFields, that container looks like the chart's own.", "pods", 1,
		[]string{"sidecar +stale .*get the pods with --show-managed-fields"},
	})
	n.run("kubectl apply -f" + manifest)
	n.eventually("test $(kubectl get replicasets -o name | wc -l) = 2 && kubectl rollout status deployment/web")
	n.prints("web", "the app")
	n.wantStatus(statusCase{
		"injected-unfiltered", "The chart's own container is still held to the policy.", withAuthors, 1,
		[]string{"web +stale .*the policy would write", "sidecar +current"},
	})
}
