//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// fileForms are the ways to save objects that kubectl reads. Each NAME becomes a name of its own.
func fileForms() []string {
	const (
		yaml    = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: NAME}\n"
		json    = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"NAME"}}`
		escapes = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"NAME"},"data":{"a":"\/ \ud83d\ude00 \\/ ` + "\u0085 \u2028 \x7f" + `"}}`
		bom     = "\ufeff"
	)
	return []string{
		yaml,
		"---\n" + yaml + "---\n",
		bom + yaml,
		yaml + "---# Source: a\n" + yaml + "---#\n" + yaml + "...\n",
		yaml + "data:\n  a: |\n    no final line break",
		yaml + "data:\n  a: |+\n    kept\n\n",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME}}",
		json,
		bom + json + "\r\n" + json + "\r\n",
		" " + escapes + escapes + "\n\n" + json,
		json + "\n---\n" + json + "\n",
		json + "\n" + yaml,
		"# a comment\n" + json + "\n",
		`{"apiVersion":"v1","kind":"List","items":[` + json + "," + escapes + "]}\n",
	}
}

func TestKubectlReadsTheSameObjectsFromJoinedFiles(t *testing.T) {
	s := newShell(t, "kubectl")
	read := func(file string) string {
		return s.run(`kubectl label --local -f ` + file + ` a=b -o 'jsonpath={.metadata.name} {.data}{"\n"}'`)
	}
	var files, objects []string
	for i, form := range fileForms() {
		for n := 0; strings.Contains(form, "NAME"); n++ {
			form = strings.Replace(form, "NAME", fmt.Sprintf("file%d-%d", i, n), 1)
		}
		file := fmt.Sprint(i, ".yaml")
		s.write(file, form)
		files = append(files, file)
		objects = append(objects, read(file))
	}
	s.write("empty.yaml", "")
	s.write("comment.yaml", "# nothing")
	for i := range files {
		for j := range files {
			between := []string{"", "empty.yaml", "comment.yaml"}[(i+j)%3]
			s.run(strings.Join([]string{"pinfloat", files[i], between, files[j], "> joined.yaml"}, " "))
			if got, want := read("joined.yaml"), objects[i]+objects[j]; got != want {
				t.Errorf("%s %s %s: kubectl reads\n%swant\n%s", files[i], between, files[j], got, want)
			}
		}
	}
}
