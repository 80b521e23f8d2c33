package helm

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// helmsWords are those of Helm's own messages that a value is likely to equal.
const helmsWords = "execution error template executing calling include parse YAML yaml JSON json line values schema " +
	"chart required string number object type true false null default name version Kubernetes"

// given returns the release's own values: those that are set one by one, and the YAML texts.
func (t Template) given() (single []string, texts [][]byte) {
	texts = [][]byte{t.Values}
	for _, file := range t.ValueFiles {
		// What cannot be read here, Helm cannot read either.
		text, _ := os.ReadFile(file)
		texts = append(texts, text)
	}
	return slices.AppendSeq(slices.Collect(maps.Values(t.Set)), maps.Values(t.SetString)), texts
}

func hasText(text string) func([]byte) bool {
	return func(data []byte) bool { return bytes.Contains(data, []byte(text)) }
}

// mentions reports what matches finds in a template, or in a file or a value that one may hand to tpl.
func (t Template) mentions(matches func([]byte) bool, files Files) bool {
	isCRD := regexp.MustCompile(crdFile)
	for name, data := range files {
		if path.Ext(name) != ".md" && path.Base(name) != notesFile && !isCRD.MatchString(name) && matches(data) {
			return true
		}
	}
	single, texts := t.given()
	return slices.ContainsFunc(append(texts, []byte(strings.Join(single, "\n"))), matches)
}

// withholdValues takes the release's values out of Helm's message. What the chart's templates
// say stays, such as the text of a required, and so does the place that Helm names.
func (t Template) withholdValues(failure *program.Failure, files Files) {
	values, texts := t.given()
	for _, text := range append(texts, files[ValuesFile]) {
		values = append(values, scalarsIn(text)...)
	}
	for _, file := range t.SetFile {
		text, _ := os.ReadFile(file)
		values = append(values, string(text))
	}
	var public strings.Builder
	places := regexp.MustCompile(`[\w./-]+/templates/[\w./-]+(:\d+)*`).FindAllString(failure.Error(), -1)
	fmt.Fprintln(&public, helmsWords, t.Name, places)
	for name, data := range files {
		if strings.Contains(name, "templates/") || path.Base(name) == ChartFile {
			public.Write(data)
		}
	}
	failure.Withhold(values, public.String())
}

// scalarsIn returns the values of a YAML text without their keys, or the whole text if it does not parse.
func scalarsIn(text []byte) (scalars []string) {
	root, err := yamledit.ParseFile(text)
	if err != nil {
		return []string{string(text)}
	}
	root.Walk(func(n *yamledit.Node) {
		if n.IsScalar() {
			scalars = append(scalars, n.Text())
		}
	})
	return scalars
}
