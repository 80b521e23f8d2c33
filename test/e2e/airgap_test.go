//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

const airGapChart = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - {name: web, image: "SOURCE/acme/web:1", env: [{name: JOB_IMAGE, value: "SOURCE/acme/job:2"}]}
---
apiVersion: databases.example/v1
kind: Cluster
metadata: {name: db}
spec: {image: {repository: SOURCE/acme/db, tag: "3"}}
`

func TestTheAirGapRecipe(t *testing.T) {
	source, mirror := startOpenRegistry(t), startOpenRegistry(t)
	s := newShell(t, "crane", "helm4")
	page := testkit.Section(t, root+"/docs/air-gap.md", "Move every image to one registry")
	policy := strings.ReplaceAll(firstBlock(t, page, "yaml"), "reg.corp.example", mirror)
	recipe := firstBlock(t, page, "sh")
	s.write("pinfloat.yaml", policy)
	s.write("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 0.1.0}")
	s.write("chart/templates/all.yaml", strings.ReplaceAll(airGapChart, "SOURCE", source))
	push := func(image string) string {
		s.run("date +%N > build && tar cf layer.tar build && crane append -f layer.tar -t " + source + "/acme/" + image)
		return strings.TrimSpace(s.run("crane digest " + source + "/acme/" + image))
	}
	web := push("web:1")
	push("job:2")
	push("db:3")

	s.fails("helm template web ./chart | pinfloat verify >&2", "image-not-found")
	s.run(recipe)
	mirrored := mirror + "/" + strings.ReplaceAll(source, ":", "-") + "/acme/"
	s.run("pinfloat helm-plugin install && helm template web ./chart"+postRenderer("pinfloat.yaml"),
		mirrored+"web:1", mirrored+"job:2", mirrored+"db", "name: regcred", "!"+source)

	// With a lock file, the mirror gets the locked build though the source's tag has moved.
	second := startOpenRegistry(t)
	pinning := strings.NewReplacer(mirror, second, "pullSecret:", "lookup: source, pullSecret:").Replace(policy)
	s.write("pinfloat.yaml", pinning+"images: [{match: '*', mode: pin}]")
	s.run("helm template web ./chart | pinfloat lock", web)
	push("web:1")
	s.write("pinfloat.yaml", strings.ReplaceAll(policy, mirror, second)+"images: [{match: '*', mode: pin}]")
	s.run(recipe)
	s.run("helm template web ./chart | pinfloat verify --strict")
	s.run("crane digest "+strings.Replace(mirrored, mirror, second, 1)+"web:1", web)
}

// pullSecretsSurviveTheServer wants the pod's list accepted by server-side apply, which refuses a name given twice.
func pullSecretsSurviveTheServer(s *shell) {
	s.write("pinfloat.yaml", `mirrors: [{from: "*", to: "m.example/{registry}", pullSecret: regcred}]`)
	s.write("in.yaml", `{apiVersion: v1, kind: ServiceAccount, metadata: {name: puller}, imagePullSecrets: [{name: vendor}, {name: regcred}]}
---
{apiVersion: v1, kind: Pod, metadata: {name: puller}, spec: {serviceAccountName: puller, containers: [{name: a, image: "a:1"}, {name: b, image: "b:1"}]}}`)
	s.run("pinfloat in.yaml | pinfloat | kubectl apply --server-side -f -")
	s.run("kubectl get pod puller -o 'jsonpath=[{.spec.imagePullSecrets[*].name}]'", "[vendor regcred]")
}
