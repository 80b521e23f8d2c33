package render_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Whatever a text holds, the search only puts the mirror in front of names, and finds nothing more in its own result.
func FuzzDiscoverOnlyMirrors(f *testing.F) {
	policy, err := render.ParsePolicy("policy", []byte("discover: all\nmirrors: [{from: '*', to: 'm.example/{registry}'}]"))
	testkit.Must(f, err)
	for _, text := range []string{
		"image:\n  registry: quay.io\n  repository: a/b\n  tag: 1", "hub: docker.io/istio\nproxy:\n  image: a/b", `{"images":["a/b:1","gcr.io/c"]}`,
		"IMG=${IMG:-ghcr.io/a/b:1} ghcr.io/a/$B", "<image>redis:7</image>", `x\nquay.io/a/b:1`, "--image-registry=quay.io/ --image a:1",
	} {
		f.Add("config", text)
	}
	f.Add("sidecarImage", "localhost:5000/a")
	// What is left of a text once a mirror, and the full spelling of a name, make no difference.
	essence := func(text string) string {
		for _, piece := range []string{"m.example/", "index.", "docker.io", "library", "/", ":", "-", "[", "]"} {
			text = strings.ReplaceAll(strings.ToLower(text), piece, "")
		}
		return text
	}
	f.Fuzz(func(t *testing.T, key, text string) {
		spec, err := json.Marshal(map[string]string{key: text})
		testkit.Must(t, err)
		input := fmt.Appendf(nil, `{"apiVersion": "x.example/v1", "kind": "X", "metadata": {"name": "x"}, "spec": %s}`, spec)
		filter := func(input []byte) ([]byte, report.Report, error) {
			return render.Filter(t.Context(), bytes.NewReader(input), render.Options{Policy: policy})
		}
		once, result, err := filter(input)
		// A text may be no YAML string, and a name too long for its mirror.
		if result.Has(report.Syntax) || len(text) > 100 && result.Has(report.ImageRule) {
			return
		}
		if err != nil {
			t.Fatalf("%v: %v", err, result.Findings)
		}
		var before, after struct{ Spec map[string]string }
		testkit.Must(t, errors.Join(json.Unmarshal(input, &before), json.Unmarshal(once, &after)))
		if essence(fmt.Sprint(before)) != essence(fmt.Sprint(after)) {
			t.Fatalf("%s became %s", input, once)
		}
		if twice, _, err := filter(once); err != nil || !bytes.Equal(twice, once) {
			t.Fatalf("%s became %s: %v", once, twice, err)
		}
	})
}
