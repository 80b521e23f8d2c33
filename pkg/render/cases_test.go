package render_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	udiff "github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// testCase is a file in testdata/cases. In its manifests a line that starts with
// "-" is only in the input, and one with "+" only in the output. Each line of
// its findings, and of its notes if it lists those, is "severity check line: part of the message".
type testCase struct {
	files       map[string]string
	input, want string
}

func readCase(t *testing.T, path string) testCase {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	testkit.Must(t, err)
	digests := strings.NewReplacer("$A", testkit.Digest("a"), "$B", testkit.Digest("b"), "$C", testkit.Digest("c"), "$b", strings.Repeat("b", 64))
	c := testCase{files: map[string]string{}}
	for _, file := range archive.Files {
		c.files[file.Name] = digests.Replace(string(file.Data))
	}
	for line := range strings.Lines(c.files["manifests"]) {
		text := line[min(1, len(line)-1):]
		if line[0] != '+' {
			c.input += text
		}
		if line[0] != '-' {
			c.want += text
		}
	}
	return c
}

// options saves the case's policies and lock file in one way, and loads them.
func (c testCase) options(t *testing.T, save func(string) string) render.Options {
	t.Helper()
	folder := t.TempDir()
	files := []string{testkit.WriteFile(t, folder, "policy", save(c.files["policy"])), testkit.WriteFile(t, folder, "policy2", save(c.files["policy2"]))}
	testkit.WriteFile(t, folder, "pinfloat.lock", save(c.files["lock"]))
	policy, err := render.LoadPolicy(files...)
	testkit.Must(t, err)
	return render.Options{Policy: policy}
}

func asIs(text string) string    { return text }
func withBOM(text string) string { return "\ufeff" + text }
func crlf(text string) string    { return strings.ReplaceAll(text, "\n", "\r\n") }

func utf16LE(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(withBOM(crlf(text)))) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestCases(t *testing.T) {
	paths, err := filepath.Glob("../../testdata/cases/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		c := readCase(t, path)
		for name, form := range map[string]struct{ save, output func(string) string }{
			"clean": {asIs, asIs}, "CRLF": {crlf, crlf}, "BOM": {withBOM, withBOM}, "UTF-16": {utf16LE, crlf},
		} {
			t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) {
				c.run(t, c.options(t, form.save), form.save(c.input), form.output(c.want))
			})
		}
	}
}

func (c testCase) run(t *testing.T, options render.Options, input, want string) {
	t.Helper()
	out, result, err := render.Filter(t.Context(), strings.NewReader(input), options)
	checkFindings(t, result.Findings, c.files["findings"])
	if notes, ok := c.files["notes"]; ok {
		checkFindings(t, result.Notes, notes)
	}
	if strings.Contains(fmt.Sprint(result), "hunter2") {
		t.Errorf("the report shows a secret: %v", result)
	}
	if strings.Contains("\n"+c.files["findings"], "\nerror ") {
		if !errors.Is(err, render.ErrFindings) || out != nil {
			t.Errorf("got %d bytes and %v, want no output and ErrFindings", len(out), err)
		}
		return
	}
	testkit.Must(t, err)
	if string(out) != want {
		t.Fatal(udiff.Unified("want", "got", want, string(out)))
	}
	again, second, err := render.Filter(t.Context(), strings.NewReader(want), options)
	if err != nil || string(again) != want || second.Changes != nil {
		t.Errorf("a second pass gave %v: %v", err, second)
	}
}

func checkFindings(t *testing.T, got []report.Finding, listed string) {
	t.Helper()
	var want, all []string
	for line := range strings.Lines(listed) {
		want = append(want, strings.TrimSpace(line))
	}
	same := len(got) == len(want)
	for i, f := range got {
		head := fmt.Sprintf("%s %s %d: ", f.Severity, f.Check, f.Line)
		all = append(all, head+f.Message)
		same = same && strings.HasPrefix(want[i], head) && strings.Contains(f.Message, want[i][len(head):])
	}
	if !same {
		t.Errorf("got findings\n%s\nwant\n%s", strings.Join(all, "\n"), strings.Join(want, "\n"))
	}
}
