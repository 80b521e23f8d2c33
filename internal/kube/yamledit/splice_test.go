package yamledit

import (
	"strconv"
	"strings"
	"testing"
)

func parseOne(t *testing.T, text string) *Tree {
	t.Helper()
	docs := Split([]byte(text))
	if len(docs) != 1 {
		t.Fatalf("got %d documents, want 1", len(docs))
	}
	tree, err := Parse(docs[0])
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// at follows a path such as a.0.b.
func at(tree *Tree, path string) *Node {
	n := tree.Root()
	for part := range strings.SplitSeq(path, ".") {
		if index, err := strconv.Atoi(part); err == nil {
			n = n.Item(index)
		} else {
			n = n.Get(part)
		}
	}
	return n
}

// record makes one edit: "path=text" sets, "path+=text" appends {name: text},
// and "path~old=new" replaces inside a string. New keys go after "i".
func record(tree *Tree, change string) error {
	path, text, _ := strings.Cut(change, "=")
	if list, ok := strings.CutSuffix(path, "+"); ok {
		return at(tree, list).Append(Map(Field{"name", String(text)}, Field{"value", String("")}), 0)
	}
	if path, old, ok := strings.Cut(path, "~"); ok {
		start := strings.LastIndex(at(tree, path).Text(), old)
		return at(tree, path).Replace(start, start+len(old), text, 0)
	}
	return at(tree, path).Set(String(text), "i", 0)
}

func TestSplices(t *testing.T) {
	for _, c := range []struct{ name, in, edits, want string }{
		{"plain with comment", "i: a:1  # c\nz: 1\n", "i=b:2 p=X", "i: b:2  # c\np: X\nz: 1\n"},
		{"double quoted", `i: "a\x41"`, "i=b p=X", "i: \"b\"\np: X"},
		{"single quoted", "i: 'it''s'\n", "i=b", "i: 'b'\n"},
		{"next line", "i:\n  # c\n  a\nz: 1\n", "i=b p=X", "i:\n  # c\n  b\np: X\nz: 1\n"},
		{"plain over two lines", "i: a\n  b # c\n", "i=x", "i: x # c\n"},
		{"string tag and anchor stay", "i: !!str &x a\n", "i=b", "i: !!str &x b\n"},
		{"other tag goes", "i: !!null ~\n", "i=b", "i:  b\n"},
		{"stripped block scalar", "i: >- # c\n  a\nz: 1\n", "i=b p=X", "p: X\ni: >- # c\n  b\nz: 1\n"},
		{"clipped block scalar", "i: |\n  a\n", "i=b", "i: |-\n  b\n"},
		{"block scalar emptied", "i: |- # c\n  a\nz: 1\n", "i=", "i: \"\" # c\nz: 1\n"},
		{"empty value", "p:   # c\nz: 1\n", "p=X", "p: X   # c\nz: 1\n"},
		{"empty value at the end", "p:", "p=X", "p: X"},
		{"null", "p: null\nq: ~\n", "p=X q=Z", "p: X\nq: Z\n"},
		{"retyped words are quoted", "a: x\nb: x\nc: x\nd: x\ne: x\n", "a=on b=0.3 c=0123 d=1:20 e=1.2.3", "a: \"on\"\nb: \"0.3\"\nc: \"0123\"\nd: \"1:20\"\ne: 1.2.3\n"},
		{"text cannot become structure", "a: x\n", "a=#x\n---\n", "a: \"#x\\n---\\n\"\n"},
		{"CRLF", "c:\r\n- i: a\r\n  z: 1\r\n", "c.0.p=X", "c:\r\n- i: a\r\n  p: X\r\n  z: 1\r\n"},
		{"non-ASCII before", "{né: 😀, i: a}", "i=b p=X", "{né: 😀, i: b, p: X}"},
		{"unusual breaks before", "a: \"x\u2028y\u0085z\"\ni: a\n", "i=b", "a: \"x\u2028y\u0085z\"\ni: b\n"},
		{"first key of an item", "- z: 1\n", "0.p=X", "- p: X\n  z: 1\n"},
		{"explicit key", "? z\n: 1\n", "p=X", "p: X\n? z\n: 1\n"},
		{"missing maps", "t:\n  spec: 1\n", "t.m.a.k=v", "t:\n  m:\n    a:\n      k: v\n  spec: 1\n"},
		{"null and empty maps", "a:\nb: {}\n", "a.k=v b.k=v b.l=w", "a: {k: v}\nb: {k: v, l: w}\n"},
		{"flow key without value", "{p, q: , i: a}", "p=X q=Z", "{p: X, q: Z , i: a}"},
		{"lone pair", "[i: a]", "0.p=X", "[{i: a, p: X}]"},
		{"compact JSON", `{"a":"\/\ud83d\ude00","i":"a"}`, "i=b p=X", `{"a":"\/\ud83d\ude00","i":"b","p":"X"}`},
		{"indented JSON", "{\n\t\"i\": \"a\",\n\t\"q\": null\n}", "p=X q=Z", "{\n\t\"i\": \"a\",\n\t\"p\": \"X\",\n\t\"q\": \"Z\"\n}"},
		{"last duplicate", "i: a\ni: b\n", "i=c", "i: a\ni: c\n"},
		{"append", "e:\n  - name: a # c\nz: 1\n", "e+=b", "e:\n  - name: a # c\n  - name: b\n    value: \"\"\nz: 1\n"},
		{"append after kept blank lines", "e:\n- v: |+\n    a\n\nz: 1\n", "e+=b", "e:\n- v: |+\n    a\n\n- name: b\n  value: \"\"\nz: 1\n"},
		{"append after an open block scalar", "e:\n- v: |\n    a", "e+=b", "e:\n- v: |\n    a\n- name: b\n  value: \"\""},
		{"append in flow", "e: [{name: a},]", "e+=b", "e: [{name: a}, {name: b, value: \"\"},]"},
		{"range in a folded script", "s: >\n  é a:1\n  x a:1 \n", "s~a:1=b:2", "s: >\n  é a:1\n  x b:2 \n"},
		{"range past escapes", `s: "\"x\"\n\u00e9\ a:1"`, "s~a:1=b:2", `s: "\"x\"\n\u00e9\ b:2"`},
		{"range in JSON", `{"s":"\ud83d\ude00 r\/a:1"}`, "s~r/a:1=b", `{"s":"\ud83d\ude00 b"}`},
		{"range in a plain flag", "- --f=a:1\n", "0~a:1=b:2", "- --f=b:2\n"},
		{"alias follows its anchor", "a: &x 1\nb: *x\n", "a=v b=v", "a: &x v\nb: *x\n"},
		{"alias keeps the old value", "a: &x yes\nb: *x\n", "a=v", "a: &x v\nb: yes\n"},
		{"alias alone changes", "a: &x {i: a, o: 0440}\nb: *x\n", "b.i=b", "a: &x {i: a, o: 0440}\nb: {i: b, o: 0440}\n"},
		{"merge follows its anchor", "a: &x {i: a}\nb:\n  <<: *x\n", "a.i=b b.i=b", "a: &x {i: b}\nb:\n  <<: *x\n"},
		{"merge is overridden", "a: &x {i: a}\nb:\n  <<: *x\n", "b.i=b b.p=X", "a: &x {i: a}\nb:\n  <<: *x\n  i: b\n  p: X\n"},
		{"merge must not gain a key", "a: &x {i: a}\nb:\n  <<: *x\n", "a.p=X", "a: &x {i: a, p: X}\nb:\n  <<: {i: a}\n"},
		{"later merge wins", "a: &x {i: a}\nb:\n  i: z\n  <<: *x\n", "b.i=b", "a: &x {i: a}\nb:\n  i: z\n  <<: {i: b}\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tree := parseOne(t, c.in)
			for change := range strings.SplitSeq(c.edits, " ") {
				if err := record(tree, change); err != nil {
					t.Fatal(err)
				}
			}
			splices, err := tree.Splices()
			if err != nil {
				t.Fatal(err)
			}
			if got := string(Apply([]byte(c.in), splices)); got != c.want {
				t.Errorf("got\n%q\nwant\n%q", got, c.want)
			}
		})
	}
}

func TestEditsThatWouldLoseDataAreRefused(t *testing.T) {
	for change, want := range map[string]string{
		"m=x": "m is a map or a list", "s.k=x": "s is not a map", "l.3=x": "l[3] does not exist", "s+=x": "s is not a list",
	} {
		if err := record(parseOne(t, "{m: {}, s: a, l: []}"), change); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", change, err, want)
		}
	}
}

func TestVerifyCatchesWrongSplices(t *testing.T) {
	const text = "i: &x a\nq: \"on\"\nz: *x\n"
	right := []Splice{{Start: 6, End: 7, Text: "b"}, {Start: 19, End: 21, Text: "a"}}
	tree := parseOne(t, text)
	if err := record(tree, "i=b"); err != nil {
		t.Fatal(err)
	}
	if err := tree.verify(right); err != nil {
		t.Fatalf("the right splices: %v", err)
	}
	for name, splices := range map[string][]Splice{
		"nothing done":   nil,
		"alias followed": right[:1],
		"retyped":        {right[0], {Start: 11, End: 15, Text: "on"}, right[1]},
		"extra key":      {right[0], {Start: 8, End: 8, Text: "k: v\n"}, right[1]},
		"broken":         {right[0], {Start: 8, End: 8, Text: "["}, right[1]},
		"overlap":        {right[0], right[0], right[1]},
	} {
		if err := tree.verify(splices); err == nil || !strings.Contains(err.Error(), "&x") {
			t.Errorf("%s: got %v, want an error that names the anchor", name, err)
		}
	}
}
