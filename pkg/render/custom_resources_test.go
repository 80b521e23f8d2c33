package render_test

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/render"
)

// put sets a path such as a.b[].c in parsed data. A list gets one item.
func put(data any, path string, value string) any {
	if path == "" {
		return value
	}
	if rest, ok := strings.CutPrefix(path, "[]"); ok {
		items, _ := data.([]any)
		return []any{put(append(items, nil)[0], rest, value)}
	}
	path = strings.TrimPrefix(path, ".")
	end := strings.IndexAny(path+".", ".[")
	fields, ok := data.(map[string]any)
	if !ok {
		fields = map[string]any{}
	}
	fields[path[:end]] = put(fields[path[:end]], path[end:], value)
	return fields
}

// expand spells out each {a,b} of a path.
func expand(path string) (paths []string) {
	before, rest, found := strings.Cut(path, "{")
	if !found {
		return []string{path}
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		paths = append(paths, expand(before+choice+after)...)
	}
	return paths
}

// testedByCases lists the files of built-in locations that testdata/cases covers instead of the table.
var testedByCases = []string{"kubernetes", "nvidia.com"}

// TestCustomResources floats one image at each path that testdata lists, and
// wants exactly that image and its pull policy to change.
func TestCustomResources(t *testing.T) {
	policy, err := render.ParsePolicy("policy", []byte(`images: [{match: "*", tag: "2"}]`))
	testkit.Must(t, err)
	tested := map[string]bool{}
	for line := range strings.Lines(testkit.ReadFile(t, "../../testdata/custom-resources.txt")) {
		row := strings.Fields(line)
		if len(row) == 0 || row[0] == "#" {
			continue
		}
		for _, groupKind := range expand(row[0]) {
			for _, path := range expand(row[1]) {
				checkImagePath(t, policy, groupKind, path, row[2])
				group, _, _ := strings.Cut(groupKind, "/")
				tested[group] = true
			}
		}
	}
	files, err := os.ReadDir("../../internal/rules/locate/builtin")
	if err != nil || len(files) == 0 {
		t.Fatalf("no built-in groups: %v", err)
	}
	for _, file := range files {
		domain := strings.TrimSuffix(file.Name(), ".yaml")
		isTested := slices.ContainsFunc(slices.Collect(maps.Keys(tested)), func(group string) bool { return strings.HasSuffix("."+group, "."+domain) })
		if !isTested && !slices.Contains(testedByCases, domain) {
			t.Errorf("the table has no row for %s", domain)
		}
	}
}

func checkImagePath(t *testing.T, policy render.Policy, groupKind, path, pull string) {
	t.Helper()
	switch pull {
	case "pod":
		path += ".containers[].image"
		pull = path + "PullPolicy"
	case "sibling":
		pull = path + "PullPolicy"
	case "volume":
		pull = strings.TrimSuffix(path, "reference") + "pullPolicy"
	}
	group, kind, _ := strings.Cut(groupKind, "/")
	object := func(image string) any {
		return put(map[string]any{"apiVersion": group + "/v1", "kind": kind, "metadata": map[string]any{"name": "x"}}, path, image)
	}
	want := object("r.example/a:2")
	if pull != "none" {
		want = put(want, pull, "Always")
	}
	input, err := json.Marshal(object("r.example/a:1"))
	testkit.Must(t, err)
	out, result, err := render.Filter(t.Context(), strings.NewReader(string(input)), render.Options{Policy: policy})
	var got any
	if err != nil || json.Unmarshal(out, &got) != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s %s: got %s %v, want %v", groupKind, path, out, result.Findings, want)
	}
}
