package render_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/render"
)

var (
	sourceNames = []string{"a.example/shop", "b.example/shop", "a.example/team/db", "docker.io/library/shop"}
	someTags    = []string{"1", "2", "3"}
)

// digestOf gives each tag of each repository a build of its own.
func digestOf(name, tag string) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(name+":"+tag)))
}

// drawRule states a digest only with the one name and tag that it is for.
func drawRule(t *rapid.T, onlyPins bool) string {
	name := oneOf(t, "name", sourceNames...)
	tag := oneOf(t, "tag", someTags...)
	keys := []string{"tag: " + tag, "mode: pin", "tag: " + tag + ", mode: pin", "tag: " + tag + ", digest: " + digestOf(name, tag)}
	if onlyPins {
		keys = keys[1:]
	} else {
		keys = append(keys, "mode: keep, tag: "+tag, "mode: float", "mode: float, rollOnChange: true")
	}
	chosen := oneOf(t, "keys", keys...)
	if !strings.Contains(chosen, "digest") {
		name = oneOf(t, "pattern", name, name, "*", "a.example/**", "{shop,b.example/shop}")
	}
	return fmt.Sprintf("{match: %q, %s}", name, chosen)
}

// drawLayers returns the files of a policy. Where sources share a mirror, only
// a digest tells them apart on a second pass, so there every image is pinned.
func drawLayers(t *rapid.T) (layers []string) {
	sharesMirror := rapid.Bool().Draw(t, "shared mirror")
	if sharesMirror {
		layers = append(layers, `{images: [{match: "**", mode: pin}], checks: {image-collision: off}}`)
	}
	for range rapid.IntRange(1, 3).Draw(t, "layers") {
		rules := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string { return drawRule(t, sharesMirror) }), 0, 3).Draw(t, "rules")
		var mirrors []string
		for _, from := range []string{"a.example", "a.example/team", "b.example", "docker.io"} {
			to := "m.example/" + strings.ReplaceAll(from, "/", "-")
			if sharesMirror {
				to = oneOf(t, "to", "m.example", "m.example", "m.example/team")
			}
			if rapid.Bool().Draw(t, "mirrored") {
				mirrors = append(mirrors, fmt.Sprintf("{from: %s, to: %s}", from, to))
			}
		}
		layers = append(layers, fmt.Sprintf("images: [%s]\nmirrors: [%s]", strings.Join(rules, ", "), strings.Join(mirrors, ", ")))
	}
	return layers
}

func TestLayersAndMirrorsKeepEachDigestUnderItsTag(t *testing.T) {
	folder := t.TempDir()
	lock := "apiVersion: pinfloat.dev/v1\nkind: Lock\nimages:\n"
	for _, name := range sourceNames {
		for _, tag := range someTags {
			lock += fmt.Sprintf("  %s:%s: %s\n", name, tag, digestOf(name, tag))
		}
	}
	testkit.WriteFile(t, folder, "pinfloat.lock", lock)
	pinned := 0
	rapid.Check(t, func(r *rapid.T) {
		var files []string
		layers := drawLayers(r)
		for i, layer := range layers {
			files = append(files, testkit.WriteFile(t, folder, fmt.Sprint(i), layer))
		}
		policy, err := render.LoadPolicy(files...)
		if err != nil {
			// Layers may contradict each other.
			r.Skip(err)
		}
		var input string
		for _, name := range sourceNames {
			written := image{name: name, tag: oneOf(r, "tag", someTags...)}
			written.digest = oneOf(r, "chart's digest", "", digestOf(name, written.tag))
			input += "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {template: {spec: {containers: [{image: '" + written.String() + "'}]}}}}\n"
		}
		out := filterWith(r, policy, input)
		documents, err := testkit.Documents([]byte(out))
		if err != nil {
			r.Fatal(err)
		}
		for i, document := range documents {
			got := testkit.Get[string](testkit.Get[[]any](document, "spec", "template", "spec", "containers")[0], "image")
			tagged, digest, isPinned := strings.Cut(got, "@")
			if isPinned && digest != digestOf(sourceNames[i], tagged[len(tagged)-1:]) {
				r.Fatalf("%s became %s, another tag's build, under %q", sourceNames[i], got, layers)
			}
			if isPinned {
				pinned++
			}
		}
		if again := filterWith(r, policy, out); again != out {
			r.Fatalf("under %q a second pass changed\n%s\ninto\n%s", layers, out, again)
		}
	})
	if pinned == 0 {
		t.Error("no image was pinned")
	}
}
