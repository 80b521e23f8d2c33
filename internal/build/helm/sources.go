package helm

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/pinfloat/pinfloat/pkg/report"
)

// ChartFile is what makes a folder a chart, and ValuesFile holds its defaults.
const (
	ChartFile  = "Chart.yaml"
	ValuesFile = "values.yaml"
)

// InChart returns the findings with each template's name, which starts with the
// chart's name, turned into its path in the chart's folder. A release has a chart of its own.
func InChart(findings []report.Finding, folder string) []report.Finding {
	// Tools that show findings want paths from the repository's root, which is where CI runs.
	if working, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(working, folder); err == nil && filepath.IsLocal(relative) {
			folder = relative
		}
	}
	findings = slices.Clone(findings)
	for i := range findings {
		if place := &findings[i].Place; place.Source != place.File && place.Release == "" {
			place.Source = templatePath(place.Source, folder)
		}
	}
	return findings
}

func templatePath(template, folder string) string {
	_, inChart, ok := strings.Cut(template, "/")
	if !ok || !filepath.IsLocal(inChart) {
		return template
	}
	path := filepath.Join(folder, inChart)
	// A dependency that is an archive, or has an alias, has no such file. The line that asks for it is in this one.
	chart := filepath.Join(folder, ChartFile)
	if strings.HasPrefix(inChart, "charts/") && !exists(path) && exists(chart) {
		path = chart
	}
	return filepath.ToSlash(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// NamePaths makes the output name each template by its path in the chart's folder.
func (o *Output) NamePaths(folder string) {
	const marker = "\n" + sourceComment
	// A line break would end the comment.
	if strings.ContainsFunc(folder, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return
	}
	o.Manifests = regexp.MustCompile(marker+`.*`).ReplaceAllFunc(o.Manifests, func(comment []byte) []byte {
		return []byte(marker + templatePath(string(comment[len(marker):]), folder))
	})
	for _, documents := range [][]Document{o.CRDs, o.Templates} {
		for i := range documents {
			documents[i].Source = templatePath(documents[i].Source, folder)
		}
	}
}
