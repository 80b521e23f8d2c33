package yamledit

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	kubeyaml "go.yaml.in/yaml/v2"
)

var fuzzSeeds = []string{
	"a: &x\n  i: 'b' # c\n  l:\n  - |+\n    t\n\n  - \"q\\n\"\nb:\n  <<: *x\n  p:\nc: *x\n",
	"--- {a: [1, {b: c}, d: e], f: !!str g}\n...\n" + bom + "{\"a\":{\"b\":[\"\\/\"]}}\r\n{}",
	"a:\n  - {b: c d, e: [1, 'f']} # g\n  - h: |\n      i j\n    k:\nitems:\n- l\n",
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

// loneHeader is a block scalar's header that starts a line. The parser takes one that is indented too little for any other value.
var loneHeader = regexp.MustCompile(`(?m)^ *[|>]`)

// mayRefuse reports text for which an edit may be refused: it has anchors, tags,
// explicit keys, unusual characters or a loneHeader, or the two parsers read it differently as it is.
func mayRefuse(tree *Tree) bool {
	isUnusual := func(r rune) bool { return strings.ContainsRune("&!?\t\r", r) || r > '~' }
	return hasKeyWithoutRoom(tree) || bytes.ContainsFunc(tree.text, isUnusual) || loneHeader.Match(tree.text) || tree.hasDuplicates ||
		(&Tree{doc: tree.doc, root: tree.root, source: tree.source}).verify(nil) != nil
}

// hasKeyWithoutRoom reports a key that no colon may follow, since it spans lines or nears YAML's limit of 1,024 characters.
func hasKeyWithoutRoom(tree *Tree) (found bool) {
	tree.Root().Walk(func(n *Node) {
		key := n.Key()
		found = found || n.IsNull() && (len(key) > 1000 || strings.Contains(key, "\n") || !bytes.Contains(tree.text, []byte(key)))
	})
	return found
}

// TestEveryNodeOfTheSeedsCanBeEdited holds the seeds, with their anchors and tags, to no refusal at all.
func TestEveryNodeOfTheSeedsCanBeEdited(t *testing.T) {
	for _, seed := range fuzzSeeds {
		for index, count := 0, 1; index < count; index++ {
			tree, err := Parse(Split([]byte(seed))[0])
			if err != nil {
				t.Fatal(err)
			}
			var nodes []*Node
			tree.Root().Walk(func(n *Node) { nodes = append(nodes, n) })
			count = len(nodes)
			err = fuzzEdit(nodes[index], "r.io/a:1")
			splices, spliceErr := tree.Splices()
			if err != nil || spliceErr != nil || splices == nil {
				t.Errorf("%s of %q: %v, %v", nodes[index].PathFrom(nil), seed, err, spliceErr)
			}
		}
	}
}

// FuzzSplice edits nodes picked by the fuzzer. In ordinary text an edit must be
// made, and one that is made must read as intended, here judged by a fresh Parse.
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
		if err != nil && mayRefuse(tree) {
			return
		}
		if err != nil {
			t.Fatalf("%q: editing %s and %s: %v", stream, a.PathFrom(nil), b.PathFrom(nil), err)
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

// FuzzList holds that a list whose items all parse alone reads as it does whole, line for line.
func FuzzList(f *testing.F) {
	for _, seed := range []string{
		"kind: List\nitems:\n- a: |+\n    b\n\n# c\n- &d [e, 'f\n  g']\n-\nh: i\n",
		"items: # a\r\n  - b: c\r\n    d:\r\n    - e\r\n  - f",
		`{"a":1, "items" : [ {"b":[2]},` + "\n" + `"c" ], "d":null}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		docs := Split(stream)
		if CheckText(stream) != nil || len(docs) == 0 {
			return
		}
		list, _ := docs[0].SplitList()
		if list == nil {
			return
		}
		var got, want []string
		for _, item := range list.Items {
			tree, err := Parse(item)
			if err != nil {
				return
			}
			got = append(got, fmt.Sprint(tree.Root().Line(), " ", tree.Root().Data()))
		}
		whole, err := Parse(docs[0])
		if err != nil {
			t.Fatalf("%q parses by item, and not whole: %v", stream, err)
		}
		for _, item := range whole.Root().Get(itemsKey).Items() {
			want = append(want, fmt.Sprint(item.Line(), " ", item.Data()))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q reads by item as %q, and whole as %q", stream, got, want)
		}
	})
}

// FuzzOpaque holds that the spans are in order and inside the text, which a diff relies on.
func FuzzOpaque(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		docs := Split(stream)
		if CheckText(stream) != nil || len(docs) == 0 {
			return
		}
		text := docs[0].Text
		values, comments := docs[0].Opaque(func(*Node) bool { return false })
		for _, spans := range [][]Span{values, comments} {
			done := 0
			for _, span := range spans {
				if span.Start < done || span.End < span.Start || span.End > len(text) {
					t.Fatalf("%q has the spans %v", text, spans)
				}
				done = span.End
			}
		}
	})
}
