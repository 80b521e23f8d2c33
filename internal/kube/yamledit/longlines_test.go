package yamledit

import (
	"slices"
	"strings"
	"testing"

	yaml "go.yaml.in/yaml/v3"
)

// lengthen makes each @ of text a long run of fill.
func lengthen(text, fill string) []byte {
	return []byte(strings.ReplaceAll(text, "@", strings.Repeat(fill, minLongLine/len(fill)+1)))
}

var longLineSamples = map[string]bool{
	"a: |-\n  @\nb: |\r\n  é@ \r\n  more\r\nc: &x |+\n   @\n\nd: *x\n": true,
	"a: \"b |\n  @\"\n":           false,
	"a: b |\n  @\n":               false,
	"a: >\n  b |\n  @\n":          false,
	"a: |\n  b |\n  @\n":          false,
	"a: |\n@: b\n":                false,
	"a: |\n  @\u2028b: c\n":       false,
	"a: |\n  @\x01\n":             false,
	"a: |\n  @\nb: " + standIn:    false,
	"a: 1 # |\nb: |\n  @\nc: [\n": false,
}

func TestLongLinesAreSwappedOnlyWhenCertain(t *testing.T) {
	for text, want := range longLineSamples {
		if got := decodeAroundLongLines(lengthen(text, `{"x": 1}`)) != nil; got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func sameNodes(a, b *yaml.Node) bool {
	// A null without text sits wherever the next token does, and edits find it by its key.
	samePlace := a.Line == b.Line && a.Column == b.Column || isUnwritten(a)
	return a.Kind == b.Kind && a.Style == b.Style && a.Tag == b.Tag && a.Value == b.Value && a.Anchor == b.Anchor &&
		samePlace && slices.EqualFunc(a.Content, b.Content, sameNodes)
}

func FuzzLongLines(f *testing.F) {
	for text := range longLineSamples {
		f.Add(text, `{"x": 1} # y`)
	}
	f.Fuzz(func(t *testing.T, template, fill string) {
		if fill == "" {
			return
		}
		text := lengthen(template, fill)
		if fast := decodeAroundLongLines(text); fast != nil {
			if full, err := decodeYAML(text); err != nil || !sameNodes(fast, full) {
				t.Fatalf("%q with %q: the fast path differs from the full parse: %v", template, fill, err)
			}
		}
	})
}
