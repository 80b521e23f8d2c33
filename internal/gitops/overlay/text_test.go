package overlay

import (
	"strings"
	"testing"
	"unicode/utf8"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

// A value passes through three texts: a release's patch, the patch that adds that to its HelmRelease, and the file.
func FuzzAValueReadsBackFromTheOverlay(f *testing.F) {
	for _, text := range []string{
		"", "web:1", "${HOME} $$ ${a.b}", "a\n  b \n\n\tc\r\n", "\n", " ", `"\`, "---\n...\n# x", "\x00\x7f\u0085\u2028\ufeff\U0001F600", "<&>", "no", "1.10", "Off", "y", "a b", "a - b", "../a", "NaN", "e1",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		adding := func(value any) []patch {
			return []patch{{target: kustomize.Target{Name: "web"}, text: operationsText([]operation{{op: "add", path: "/a", value: value}}, "")}}
		}
		file := patchesText(adding(block(indent(postRendererText(adding([]any{map[string]any{"key": text}})), "  "))))
		if strings.Contains(file, "$") {
			t.Errorf("postBuild could alter\n%s", file)
		}
		var outer kustomize.Transformation
		testkit.Must(t, yaml.Unmarshal([]byte(file), &outer))
		var entries []struct {
			Value struct{ Kustomize kustomize.Transformation }
		}
		testkit.Must(t, yaml.Unmarshal([]byte(outer.Patches[0].Patch), &entries))
		var inner []struct{ Value []map[string]any }
		testkit.Must(t, yaml.Unmarshal([]byte(entries[0].Value.Kustomize.Patches[0].Patch), &inner))
		if got := inner[0].Value[0]["key"]; got != text {
			t.Errorf("%q reads back as %q from\n%s", text, got, file)
		}
	})
}
