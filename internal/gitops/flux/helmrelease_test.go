package flux

import (
	"testing"

	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// FuzzHelmRelease wants any release and its sources to give an error, or a name that Helm takes.
func FuzzHelmRelease(f *testing.F) {
	f.Add(`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: shop}, spec: {targetNamespace: prod, values: {a: [1]},
  chart: {spec: {chart: shop, version: 1.0.0, sourceRef: {kind: HelmRepository, name: acme}}},
  valuesFrom: [{kind: ConfigMap, name: more}, {kind: ConfigMap, name: more, valuesKey: tag, targetPath: image.tag}, {kind: Secret, name: s}]}}`,
		`{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: acme}, spec: {url: "https://charts.example"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: more}, data: {values.yaml: "image: {tag: '1'}", tag: "2"}}`)
	f.Fuzz(func(t *testing.T, own, others string) {
		root, err := yamledit.ParseFile([]byte(own))
		if err != nil || root == nil {
			return
		}
		input := streams.NewInput("others", []byte(others))
		var known release.Objects
		known.Add(release.Stream{Input: &input})
		for _, object := range manifest.Objects(yamledit.Document{}, root, "") {
			if read, err := ReadHelmRelease(release.Found{Object: object, Objects: &known, Answers: release.Answers{}}); err == nil && len(read.Name) > 53 {
				t.Fatalf("Helm refuses the name %q", read.Name)
			}
		}
	})
}
