package yamledit

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	kubeyaml "go.yaml.in/yaml/v2"
)

var fuzzSeeds = []string{
	"a: &x\n  i: 'b' # c\n  l:\n  - |+\n    t\n\n  - \"q\\n\"\nb:\n  <<: *x\n  p:\nc: *x\n",
	"--- {a: [1, {b: c}, d: e], f: !!str g}\n...\n" + bom + "{\"a\":{\"b\":[\"\\/\"]}}\r\n{}",
	"kind: A\r\nspec:\r\n  - a b\r\n    c\r\n  - >-\r\n    d\r\n",
}

func FuzzSplit(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		done := 0
		for _, doc := range Split(stream) {
			if doc.Offset < done || !bytes.HasPrefix(stream[doc.Offset:], doc.Text) || doc.Line != lineAt(stream, doc.Offset) {
				t.Fatalf("document %q is misplaced: offset %d, line %d", doc.Text, doc.Offset, doc.Line)
			}
			done = doc.Offset + len(doc.Text)
			head, ok := doc.Before("spec", "status")
			if !ok {
				continue
			}
			whole, wholeErr := Parse(doc)
			part, partErr := Parse(head)
			if wholeErr == nil && partErr == nil && part.Root().Get("kind").Exists() && part.Root().Get("kind").Text() != whole.Root().Get("kind").Text() {
				t.Fatalf("the head of %q has another kind than the whole", doc.Text)
			}
		}
	})
}

// FuzzSplice edits nodes picked by the fuzzer. An edit may be refused, but one
// that is made must read as intended, here judged by a fresh Parse.
func FuzzSplice(f *testing.F) {
	for i, seed := range fuzzSeeds {
		f.Add([]byte(seed), uint8(i+2), uint8(i+4), "r.io/a:1")
	}
	f.Fuzz(func(t *testing.T, stream []byte, first, second uint8, text string) {
		docs := Split(stream)
		if CheckText(stream) != nil || len(docs) == 0 {
			return
		}
		doc := docs[0]
		tree, err := Parse(doc)
		if err != nil || !tree.Root().IsMap() || !doc.JSON && kubeyaml.Unmarshal(doc.Text, new(any)) != nil {
			return
		}
		var nodes []*Node
		tree.Root().Walk(func(n *Node) { nodes = append(nodes, n) })
		a, b := nodes[int(first)%len(nodes)], nodes[int(second)%len(nodes)]
		if fuzzEdit(a, text) != nil || a != b && fuzzEdit(b, text) != nil {
			return
		}
		splices, err := tree.Splices()
		if err != nil {
			return
		}
		edited := Apply(stream, splices)
		again, err := Parse(Split(edited)[0])
		if err != nil {
			t.Fatalf("%q became %q: %v", stream, edited, err)
		}
		if got, want := fmt.Sprint(again.Root().Data()), fmt.Sprint(tree.Root().Result().Data()); got != want {
			t.Fatalf("%q became %q, which reads as %s, want %s", stream, edited, got, want)
		}
	})
}

func fuzzEdit(n *Node, text string) error {
	value := String(strings.ToValidUTF8(text, "?"))
	switch word := strings.FieldsFunc(n.Text(), func(r rune) bool { return !isAlphanumeric(r) }); {
	case n.IsMap():
		return n.Get("added").Set(value, "i", 0)
	case n.IsList():
		return n.Append(Map(Field{"name", value}), 0)
	case n.IsString() && len(word) > 1:
		start := strings.Index(n.Text(), word[1])
		return n.Replace(start, start+len(word[1]), "r.io/a:1", 0)
	}
	return n.Set(value, "", 0)
}
