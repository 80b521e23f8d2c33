//go:build e2e && node

package e2e

import (
	"runtime"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Each of the README's three failures is shown first without pinfloat, and then with it.

func oldDigestReturns(n node) {
	old := n.build("ingestor:0.3", "the old build")
	n.build("ingestor:0.3", "the new build")
	n.run("sed -i 's/digest: .*/digest: " + old + "/' examples/stale-digest/chart/values.yaml")
	const release = " ingest examples/stale-digest/chart"

	n.run("helm install" + release + " --set image.digest=")
	n.prints("ingest", "the new build")
	n.run("helm upgrade --reset-values" + release)
	n.prints("ingest", "the old build")
	n.refused("kubectl get pods -o json | pinfloat status", "stale")

	filtered := release + postRenderer("examples/stale-digest/pinfloat.yaml")
	n.run("helm upgrade --set image.digest=" + filtered)
	n.prints("ingest", "the new build")
	n.run("helm upgrade --reset-values" + filtered + " && kubectl rollout status deployment/ingest")
	n.prints("ingest", "the new build")
	n.run("kubectl get pods -o json | pinfloat status", "current")
}

func latestNeverRolls(n node) {
	n.writeChart(webFile)
	n.build("web:latest", "the bug")
	n.run("helm install app chart")
	n.prints("web", "the bug")
	n.build("web:latest", "the fix")
	n.run("helm upgrade app chart && kubectl rollout status deployment/web")
	n.prints("web", "the bug")
	n.refused("kubectl get pods -o json | pinfloat status", "stale")

	// The second build of each round shows that a new lock entry alone rolls the Deployment.
	for _, policy := range []string{n.readExample("latest/pinfloat.yaml"), "images: [{match: '*', mode: pin}]"} {
		n.write("policy.yaml", policy)
		rule := "a pin"
		if strings.Contains(policy, "rollOnChange") {
			rule = "rollOnChange"
		}
		for _, text := range []string{"a fix under " + rule, "the next fix under " + rule} {
			n.build("web:latest", text)
			n.run("helm template app chart | pinfloat lock --update -p policy.yaml && " + upgrade)
			n.prints("web", text)
			n.run("kubectl get pods -o json | pinfloat status -p policy.yaml", "current", "the lock file gives")
		}
	}
}

func unsetValueCannotRun(n node) {
	n.build("trainer:cpu-latest", "training is done")
	const (
		release  = " ml examples/batch-ml/chart --set namespace=$HELM_NAMESPACE"
		withName = " --set image.repository=$IMAGES/trainer"
		noPods   = `left=$(kubectl get jobs,pods -o name) && test -z "$left"`
		finished = "kubectl wait --for condition=Complete job/train --timeout 2m"
	)
	n.run("helm install" + release)
	n.waitsWith("train", "InvalidImageName")
	n.fails("kubectl logs -l app=train", "InvalidImageName")
	n.refused("kubectl get pods -o json | pinfloat status", "failing")
	n.run("helm uninstall ml")
	n.eventually(noPods)

	filtered := release + postRenderer("examples/batch-ml/pinfloat.yaml")
	n.refused("helm install"+filtered, `image ":cpu-latest" has no repository`)
	n.run(noPods)

	// Without pinfloat, the Job that has run stays. With it, a TTL deletes the Job and its pod.
	n.run("helm install" + release + withName + " && " + finished)
	n.prints("train", "training is done")
	n.wantField("job/train", ".spec.ttlSecondsAfterFinished", "")
	n.run("helm upgrade" + filtered + withName)
	n.wantField("job/train", ".spec.ttlSecondsAfterFinished", "86400")
	n.prints("train", "training is done")
	n.run("sed -i 's/: 1d/: 1s/' examples/batch-ml/pinfloat.yaml && helm upgrade" + filtered + withName)
	n.eventually(noPods)
}

func podPullsThroughTheMirror(n node) {
	mirror := startRegistry(n.t, "htpasswd: {realm: test, path: htpasswd}")
	n.writeChart(webFile)
	n.build("web:latest", "the mirror's copy")
	n.run("crane auth login " + mirror + " -u me -p " + registryPassword + " && crane copy $IMAGES/web " + mirror + "/copies/web")
	n.run("kubectl create secret docker-registry regcred --from-file=.dockerconfigjson=$HOME/.docker/config.json")
	n.build("web:latest", "the source's build")
	route := "mirrors: [{from: '" + n.repositories + "', to: '" + mirror + "/copies'"

	n.write("policy.yaml", route+"}]")
	n.run(upgrade)
	n.waitsWith("web", cannotPull)
	n.eventually("kubectl get events | grep -i 'authoriz'")

	n.write("policy.yaml", route+", pullSecret: regcred}]")
	n.run(upgrade)
	n.prints("web", "the mirror's copy")
}

// verifyAgreesWithTheNode has an index outlive one of its images, as after a clean-up job.
func verifyAgreesWithTheNode(n node) {
	for _, lost := range []string{"own", "other"} {
		images := map[string]v1.Image{"own": runnable(n.t, "beside no "+lost), "other": runnable(n.t, "foreign "+lost)}
		n.builds.push(n.repositories+"/"+lost+":1", indexOf(images["own"], images["other"]))
		n.run("crane delete $IMAGES/" + lost + "@" + digestOf(n.t, images[lost]))
		n.run("kubectl run " + lost + " -l app=" + lost + " --image $IMAGES/" + lost + ":1 -o yaml > " + lost + ".yaml")
		n.refused("pinfloat verify "+lost+".yaml", "platform-missing")
	}
	n.write("pinfloat.yaml", "images: [{match: '*', mode: keep, platforms: linux/"+runtime.GOARCH+"}]")
	n.waitsWith("own", cannotPull)
	n.refused("pinfloat verify own.yaml", "cannot be pulled for linux/"+runtime.GOARCH)
	n.prints("other", "beside no other")
	n.run("pinfloat verify other.yaml")
}
