package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// filtered applies the YAML blocks of a page's text as layers.
func filtered(t *testing.T, page, manifests string) (string, report.Report, error) {
	t.Helper()
	var options render.Options
	for _, block := range testkit.Blocks(t, page, "yaml") {
		options.Layers = append(options.Layers, render.Layer{Name: "page", Text: []byte(block)})
	}
	output, found, err := render.Filter(t.Context(), strings.NewReader(manifests), options)
	return string(output), found, err
}

func TestTheReadmeShowsWhatTheDemoDoes(t *testing.T) {
	const demo = "../../examples/first-policy/"
	readme, before := testkit.ReadFile(t, "../../README.md"), testkit.ReadFile(t, demo+"rendered.yaml")
	if policy := testkit.Blocks(t, readme, "yaml")[0]; policy != testkit.ReadFile(t, demo+"pinfloat.yaml") {
		t.Errorf("the demo has another policy than\n%s", policy)
	}
	options := render.Options{Layers: render.FileLayers(demo + "pinfloat.yaml"), Strict: true}
	after, _, err := render.Filter(t.Context(), strings.NewReader(before), options)
	testkit.Must(t, err)
	for line := range strings.Lines(testkit.Blocks(t, readme, "diff")[0]) {
		mark, text := line[0], line[1:]
		if strings.Contains(before, text) == (mark == '+') || strings.Contains(string(after), text) == (mark == '-') {
			t.Errorf("%q is not so in\n%s", line, after)
		}
	}
}

func TestTheRenamedRepositoryExample(t *testing.T) {
	section := testkit.Section(t, "../../docs/air-gap.md", "A renamed repository")
	rule := "```yaml\nimages: [{match: bitnami/redis, mode: keep, tag: '7.4'}]\n```"
	if got, _, err := filtered(t, section+rule, podWith("bitnami/redis:7.2")); err != nil || got != podWith("docker.io/bitnamilegacy/redis:7.4") {
		t.Errorf("got %v and %s", err, got)
	}
}

func TestTheMirrorExample(t *testing.T) {
	section := testkit.Section(t, "../../docs/policy.md", "mirrors")
	rows := regexp.MustCompile("(?m)^\\| `(\\S+)` \\| `(\\S+)` \\|").FindAllStringSubmatch(section, -1)
	if rows == nil {
		t.Fatal("found no example")
	}
	for _, row := range rows {
		if got, _, err := filtered(t, section, podWith(row[1])); err != nil || got != podWith(row[2]) {
			t.Errorf("%s gives %v and %s", row[1], err, got)
		}
	}
}

func TestTheLayerExample(t *testing.T) {
	section := testkit.Section(t, "../../docs/policy.md", "Layers")
	for image, want := range map[string]string{"ghcr.io/acme/web:1.0": "web:1.4@sha256:6754af", "redis:7": `"redis:7", imagePullPolicy: Always`} {
		if got, _, err := filtered(t, section, podWith(image)); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s gives %v and %s", image, err, got)
		}
	}
	if _, found, err := filtered(t, section, podWith("redis:latest")); err == nil || !found.Has(report.MutableTag) {
		t.Errorf("latest gives %v", found.Findings)
	}
}

func manualPages(t *testing.T) []string {
	t.Helper()
	pages, err := filepath.Glob("../../docs/*.md")
	testkit.Must(t, err)
	return append(pages, "../../README.md")
}

func TestTheManualStaysShort(t *testing.T) {
	words := 0
	for _, page := range manualPages(t) {
		words += len(strings.Fields(testkit.ReadFile(t, page)))
	}
	if words > 17_000 {
		t.Errorf("it has %d words", words)
	}
}

// The slow tests take a page's commands by their heading, so a heading that none names has commands that none runs.
func TestASlowTestNamesEachSectionWithCommands(t *testing.T) {
	paths, err := filepath.Glob("../../test/*/*_test.go")
	testkit.Must(t, err)
	var tests string
	for _, path := range paths {
		tests += testkit.ReadFile(t, path)
	}
	for _, page := range manualPages(t) {
		for _, section := range strings.Split(testkit.ReadFile(t, page), "\n## ")[1:] {
			if heading, _, _ := strings.Cut(section, "\n"); strings.Contains(section, "```sh") && !strings.Contains(tests, `"`+heading+`"`) {
				t.Errorf("no test runs the commands under %q in %s", heading, page)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	heading := regexp.MustCompile(`(?m)^#+ (.*)$`)
	asAnchor := strings.NewReplacer(" ", "-", "'", "", "`", "")
	for _, page := range append(manualPages(t), "../../CONTRIBUTING.md", "../../CHANGELOG.md", "../../examples/README.md") {
		for _, parts := range link.FindAllStringSubmatch(testkit.ReadFile(t, page), -1) {
			target := page
			if parts[1] != "" {
				target = filepath.Join(filepath.Dir(page), parts[1])
			}
			_, err := os.Stat(target)
			isFound := err == nil
			if isFound && parts[2] != "" {
				headings := heading.FindAllStringSubmatch(testkit.ReadFile(t, target), -1)
				isFound = slices.ContainsFunc(headings, func(h []string) bool { return asAnchor.Replace(strings.ToLower(h[1])) == parts[2] })
			}
			if !isFound {
				t.Errorf("%s has the broken link %s", page, parts[0])
			}
		}
	}
}
