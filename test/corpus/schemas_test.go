//go:build corpus

package corpus

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

// fill adds every field that a schema declares to data. A part without a schema becomes "opaque".
func fill(data, schema any) any {
	if items := testkit.Get[any](schema, "items"); items != nil {
		return []any{fill(append(testkit.Get[[]any](data), nil)[0], items)}
	}
	properties := testkit.Get[map[string]any](schema, "properties")
	if properties == nil && data == nil {
		return map[bool]string{true: "opaque", false: "leaf"}[testkit.Get[bool](schema, "x-kubernetes-preserve-unknown-fields")]
	} else if properties == nil {
		return data
	}
	fields := map[string]any{}
	maps.Copy(fields, testkit.Get[map[string]any](data))
	for key, property := range properties {
		fields[key] = fill(fields[key], property)
	}
	return fields
}

// notInCorpus lists paths that only other versions of a kind have.
var notInCorpus = []string{"Kafka spec.{cruiseControl,entityOperator}.tlsSidecar.image"}

// TestBuiltInPathsAreInTheSchemas wants each path, and each pull policy that
// pinfloat could add beside it, to be declared by the kind's CRD.
func TestBuiltInPathsAreInTheSchemas(t *testing.T) {
	samples := map[[2]string]any{}
	for _, c := range charts(t) {
		for _, crd := range c.documents {
			kind := [2]string{testkit.Get[string](crd, "spec", "group"), testkit.Get[string](crd, "spec", "names", "kind")}
			for _, version := range testkit.Get[[]any](crd, "spec", "versions") {
				if len(locate.BuiltIn(kind[0], kind[1])) > 0 {
					samples[kind] = fill(samples[kind], testkit.Get[any](version, "schema", "openAPIV3Schema"))
				}
			}
		}
	}
	kinds, paths := 0, 0
	for kind, sample := range samples {
		if testkit.Get[map[string]any](sample, "spec") == nil {
			continue
		}
		text, err := json.Marshal(sample)
		testkit.Must(t, err)
		root, err := yamledit.ParseFile(text)
		testkit.Must(t, err)
		for _, location := range locate.BuiltIn(kind[0], kind[1]) {
			paths += checkLocation(t, kind[1], root, location)
		}
		kinds++
	}
	if t.Logf("%d paths of %d kinds checked", paths, kinds); paths == 0 {
		t.Error("the corpus has no CRD of a built-in kind")
	}
}

func checkLocation(t *testing.T, kind string, root *yamledit.Node, l *policy.Location) (checked int) {
	t.Helper()
	paths := append(slices.Clone(l.Path[:]), l.PodSpec, l.Containers, l.PullSecrets, l.PullSecretNames)
	if l.Version != nil {
		paths = append(paths, l.Version.Path)
	}
	for _, path := range slices.DeleteFunc(paths, manifest.Path.IsZero) {
		found, deadEnds := path.Follow(root)
		isOpaque := slices.ContainsFunc(deadEnds, func(n *yamledit.Node) bool {
			return !strings.Contains(path.String(), "**") && n.Parent().Text() == "opaque"
		})
		if len(found) > 0 {
			checked++
		} else if !isOpaque && !slices.Contains(notInCorpus, kind+" "+path.String()) {
			t.Errorf("%s has no %s", kind, path)
		}
	}
	var containers []*yamledit.Node
	if !l.Containers.IsZero() {
		containers = l.Containers.Find(root)
	} else if !l.PodSpec.IsZero() {
		for _, spec := range l.PodSpec.Find(root) {
			containers = append(containers, spec.Get("containers").Item(0))
		}
	}
	for _, c := range containers {
		if c.Parent().Parent().Text() != "opaque" && (!c.Get("image").Exists() || !c.Get("imagePullPolicy").Exists()) {
			t.Errorf("%s: %s is not a container", kind, c.PathFrom(nil))
		}
	}
	return checked
}
