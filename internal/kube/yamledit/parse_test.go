package yamledit

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		name, in string
		want     []string // line:text
	}{
		{"markers", "a: 1\n--- # note\nb: 2\n--- {c: 3}\n", []string{"1:a: 1\n", "2:--- # note\nb: 2\n", "4:--- {c: 3}\n"}},
		{"glued markers", "a: 1\n---# c\nb: 2\n---\u00a0\nc: 3\n---x\n", []string{"1:a: 1\n", "2:# c\nb: 2\n", "4:\nc: 3\n---x\n"}},
		{"empty documents", "# c\n---\n---\n# d\n", nil},
		{"dashes in a block scalar", "a: |\n  ---\n  -----\n", []string{"1:a: |\n  ---\n  -----\n"}},
		{"end marker", "a: 1\n...\nb: 2\n", []string{"1:a: 1\n...\n", "3:b: 2\n"}},
		{"directive", "%YAML 1.1\n---\na: 1\n", []string{"1:%YAML 1.1\n---\na: 1\n"}},
		{"marks from joined files", bom + "a: 1\n---\n" + bom + "b: 2\n" + bom + "---\nc: 3\n", []string{"1:a: 1\n", "3:b: 2\n", "4:---\nc: 3\n"}},
		{"JSON values", "{\"a\":\n1}{\"b\":2}\n---\n# c\n{}\nd: 1\n", []string{"1:{\"a\":\n1}", "2:{\"b\":2}", "5:{}", "5:\nd: 1\n"}},
	} {
		var got []string
		for _, doc := range Split([]byte(c.in)) {
			got = append(got, fmt.Sprintf("%d:%s", doc.Line, doc.Text))
			if !strings.HasPrefix(c.in[doc.Offset:], string(doc.Text)) {
				t.Errorf("%s: offset %d is wrong", c.name, doc.Offset)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestFaultsNameTheirCauseAndLine(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for _, c := range []struct {
		in   string
		line int
		want string
	}{
		{"---\na:\n  b: 1\n  c: 2\n d: 3\ne: 4\n", 5, "did not find expected key"},
		{"a: 1\nb: \"open\nc: 2\n", 2, "unexpected end of stream"},
		{"a:\n\tb: 1\n", 2, "indent with spaces"},
		{"```yaml\na: 1\n```\n", 1, "code fence"},
		{"- a:\u00a0x\n  b: 1\n", 2, "no-break space"},
		{"// why\n{\n\"a\": 1}", 3, "not //"},
		{"{\n  // why\n  \"a\": 1}", 2, "not //"},
		{"{\n\"a\": 1,\n\"b\": \"x\"\n\"c\": 3\n}", 4, "expected ','"},
		{"a: 1\nb: *hunter2\n", 2, "unknown anchor referenced"},
		{"z: \"\u2028\u0085\"\nb: {{ x }}\n", 2, "left unrendered"},
		{"a: &x\n  b: *x\n", 2, "inside its own anchor"},
		{"a: 1\nb: {{ .Values.x }}\n", 2, "left unrendered"},
		{"a:\n  <<: 1\n", 2, "merge key"},
		{"a: 1\r---\rb: 2\r", 1, "LF or CRLF"},
		{"a: 1\n<<<<<<< HEAD\nb: 2\n=======\n", 2, "merge conflict"},
		{"a: 1\n---\nb: 2\n", 2, "a second document"},
		{"a: 1\nb: \x00", 2, "NUL"},
		{"a: 1\nb: \xe9\n", 2, "invalid UTF-8"},
		{"\xff\xfea\x00:", 1, "UTF-16"},
		{"\xff\xfe\x00\x00", 1, "UTF-32"},
		{bomb, 6, "alias expansion limit"},
		{strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1), 1, "nesting limit"},
		{strings.Repeat("[", 20000), 1, "nesting limit"},
		{strings.Repeat(`{"a":`, MaxDepth+1) + "1" + strings.Repeat("}", MaxDepth+1), 1, "nesting limit"},
		{"a: " + strings.Repeat("x", MaxDocumentBytes), 1, "32 MiB a document"},
	} {
		_, err := ParseFile([]byte(c.in))
		var fault *Error
		if !errors.As(err, &fault) || fault.Line != c.line || !strings.Contains(fault.Message, c.want) {
			t.Errorf("%.40q: got %v, want line %d: %s", c.in, err, c.line, c.want)
		}
	}
}

func TestNestingAtTheLimitIsRead(t *testing.T) {
	if _, err := ParseFile([]byte(strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth))); err != nil {
		t.Error(err)
	}
}

func TestUTF16(t *testing.T) {
	for _, in := range []string{"\xff\xfea\x00=\xd8\x00\xde", "\xfe\xff\x00a\xd8=\xde\x00"} {
		if got, err := ToUTF8([]byte(in)); err != nil || string(got) != "a😀" {
			t.Errorf("%q: got %q, %v", in, got, err)
		}
	}
}

func TestDataIsWhatKubernetesReads(t *testing.T) {
	got := parseOne(t, "a: &m {k: 1}\nb: {k: 2, <<: *m}\nc: {<<: [{k: 3}, *m]}\nd: 1\nd: [yes, 0440, '1', 1.10, =, 1.2.3, ~]\n").Root().Data()
	k := func(n int) any { return map[string]any{"k": n} }
	want := map[string]any{"a": k(1), "b": k(1), "c": k(3), "d": []any{true, 288, "1", 1.1, "=", "1.2.3", nil}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBeforeIsCertainOrDeclines(t *testing.T) {
	for in, want := range map[string]bool{
		"kind: A\nspec:\n  kind: B\n# c\nstatus: {}\n": true,
		"kind: A\nspec:\n  a: 1\nkind: B\n":            false,
		"kind: A\nspec: 1\rkind: B\n":                  false,
		"kind: A\nspec: 1\u2028kind: B\n":              false,
		"kind: A\nspec:\n<<: {kind: B}\n":              false,
		"  kind: A\nspec: 1\n":                         false,
	} {
		if _, got := Split([]byte(in))[0].Before("spec", "status"); got != want {
			t.Errorf("%q: got %v, want %v", in, got, want)
		}
	}
}
