package helm

import (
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

// withholdValues takes the release's values out of Helm's message. What the chart's templates
// say stays, such as the text of a required, and so does the place that Helm names.
func (t Template) withholdValues(failure *program.Failure, files Files) {
	values := slices.AppendSeq(slices.Collect(maps.Values(t.Set)), maps.Values(t.SetString))
	values = slices.Concat(values, scalarsIn(files[ValuesFile]), scalarsIn(t.Values))
	// What cannot be read here, Helm has not read either.
	for _, file := range t.ValueFiles {
		text, _ := os.ReadFile(file)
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
