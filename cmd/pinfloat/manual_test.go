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

func TestTheReadmesPolicyDoesWhatItSays(t *testing.T) {
	readme := testkit.ReadFile(t, "../../README.md")
	inContainer := testkit.ReadFile(t, "../../examples/stale-digest/rendered.yaml")
	inVariables := testkit.ReadFile(t, "../../examples/spawner/controller.yaml")
	for manifests, want := range map[string]string{
		inContainer: "ingestor:0.3\"\n          imagePullPolicy: Always",
		strings.Replace(inContainer, ":0.3", ":0.9", 1): `ingestor:0.9"`,
		inVariables: "value: \"0.2\"\n            - name: INGESTOR_IMAGE_DIGEST\n              value: \"\"",
	} {
		if got, _, err := filtered(t, readme, manifests); err != nil || !strings.Contains(got, want) || strings.Contains(got, "sha256") {
			t.Errorf("want %q and no digest, got %v and\n%s", want, err, got)
		}
	}
	for manifests, check := range map[string]string{
		strings.ReplaceAll(inContainer, "acme", "renamed"):                     report.MustMatch,
		strings.Replace(inVariables, "INGESTOR_IMAGE_DIGEST", "JOB_DIGEST", 1): report.ImageUnreached,
	} {
		if _, found, err := filtered(t, readme, manifests); err == nil || !found.Has(check) {
			t.Errorf("want %s, got %v", check, found.Findings)
		}
	}
}

func TestTheReadmesBeforeAndAfter(t *testing.T) {
	readme := testkit.ReadFile(t, "../../README.md")
	before := testkit.ReadFile(t, "../../examples/stale-digest/rendered.yaml")
	after, _, err := filtered(t, readme, before)
	testkit.Must(t, err)
	for line := range strings.Lines(testkit.Blocks(t, readme, "diff")[0]) {
		text, isRemoved := strings.TrimSpace(line[1:]), line[0] == '-'
		if strings.Contains(before, text) != isRemoved || strings.Contains(after, text) == isRemoved {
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

func TestLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	testkit.Must(t, err)
	link := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	heading := regexp.MustCompile(`(?m)^#+ (.*)$`)
	asAnchor := strings.NewReplacer(" ", "-", "'", "", "`", "")
	for _, page := range append(pages, "../../README.md", "../../examples/README.md") {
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
