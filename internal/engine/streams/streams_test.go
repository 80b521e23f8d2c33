package streams

import (
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

func TestContentOf(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       Content
	}{
		{"a.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: p}}", Manifests},
		{"pinfloat.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: p}}", Manifests},
		{"a.yaml", "{apiVersion: pinfloat.dev/v1, kind: Policy, items: []}", Manifests},
		{"a.yaml", "# nothing", Manifests},
		{"pinfloat.yaml", "# nothing", Other},
		{"a.yaml", "images: [{match: a}]", Other},
		{"a.yaml", "{apiVersion: pinfloat.dev/v1, kind: Lock, images: {}}", Other},
		{"a.yaml", "service: {kind: internal}", Other},
		{"a.yaml", "apiVersion: v1", Doubtful},
		{"a.yaml", "a: [", Doubtful},
	} {
		if got := ContentOf(c.name, []byte(c.text)); got != c.want {
			t.Errorf("%s with %q: got %v, want %v", c.name, c.text, got, c.want)
		}
	}
}

func TestFilesAreJoinedSoThatKubectlReadsThemAll(t *testing.T) {
	for want, files := range map[string][]string{
		"a: 1\n---\nb: 2\n":             {"a: 1", "b: 2\n"},
		"a: 1\n---\nc: 3\n":             {"a: 1\n", "", "---\nc: 3\n"},
		`{"a":1}` + "\n" + `{"b":2}`:    {`{"a":1}`, `{"b":2}`},
		"a: 1\n---\n" + `{"b":"/"}`:     {"a: 1\n", `{"b":"\/"}`},
		"a: 1\n---\n{\"b\":2}\n---\n{}": {"a: 1\n", "{\"b\":2}\n{}"},
	} {
		var reader Reader
		for _, text := range files {
			testkit.Must(t, reader.Read("file", strings.NewReader(text)))
		}
		var joined strings.Builder
		testkit.Must(t, Write(&joined, reader.Inputs, nil))
		if joined.String() != want {
			t.Errorf("%q: got %q, want %q", files, joined.String(), want)
		}
	}
}

func TestInputThatIsNoTextNamesItsLine(t *testing.T) {
	faults := NewInput("in", []byte("a: 1\n---\n# Source: chart/b.yaml\nb: \xff\n")).Faults
	if len(faults) != 1 || faults[0].Line != 4 || faults[0].Source != "chart/b.yaml" {
		t.Errorf("got %v", faults)
	}
}
