package helm

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Document is a file of a crds folder, or one YAML document of a template's output.
type Document struct {
	// Source is the file's name, which starts with that of the chart.
	Source string
	Text   []byte
}

// endMark follows each template's output. Without it, nobody could tell how that ends, since helm template trims it.
const endMark = " #pinfloat-end"

const (
	sourceComment = "# Source: "
	sourceLine    = "---\n" + sourceComment
)

// install gives what Helm's library hands to a post-renderer, once the chart's own CRDs are in the cluster.
func (c *Client) install(ctx context.Context, t Template, files Files) (output Output, err error) {
	files = files.withEndMarks()
	stated := t.Cluster
	render := func(crds []Document) error {
		t.Cluster = c.withCRDs(stated, crds)
		printed, err := c.runWithSchemas(ctx, t, files)
		output.CRDs, printed = files.cutCRDs(printed)
		output.Templates = splitTemplates(printed)
		return err
	}
	if t.SkipCRDs || !t.mentions(hasText("APIVersions"), files) {
		err = render(nil)
		return output, err
	}
	var all []Document
	for _, name := range files.matching(crdFile) {
		all = append(all, Document{name, files[name]})
	}
	// Only Helm's output shows which subcharts are turned off, and so bring no CRDs.
	if err = render(all); err == nil && len(output.CRDs) != len(all) &&
		!slices.Equal(c.withCRDs(stated, output.CRDs).APIVersions, t.Cluster.APIVersions) {
		err = render(output.CRDs)
	}
	return output, err
}

const crdFile = inAnyChart + `crds/.*\.(?i:yaml|yml|json)$`

func (f Files) withEndMarks() Files {
	marked, chartFolder := maps.Clone(f), regexp.MustCompile(inAnyChart)
	for _, name := range f.matching(inAnyChart + `templates/`) {
		if strings.HasPrefix(path.Base(name), "_") || strings.HasSuffix(name, notesFile) {
			continue
		}
		// A template that another one includes, as for a checksum, must give just what it always does.
		own := "/" + chartFolder.ReplaceAllString(name, "")
		marked[name] = fmt.Appendf(slices.Clip(f[name]), `{{ if kindIs "map" $ }}{{ with $.Template }}`+
			`{{ if hasSuffix %q (print .Name) }}%s{{ end }}{{ end }}{{ end }}`, own, endMark)
	}
	return marked
}

// cutCRDs takes the files that Helm prints before the templates. They go by their content, which may hold any line.
func (f Files) cutCRDs(printed []byte) (crds []Document, rest []byte) {
	names, isCRD := f.matching(crdFile), regexp.MustCompile(crdFile)
	for {
		head, isFile := bytes.CutPrefix(printed, []byte(sourceLine))
		source, body, _ := bytes.Cut(head, []byte("\n"))
		if _, inChart, _ := strings.Cut(string(source), "/"); !isFile || !isCRD.MatchString(inChart) {
			return crds, printed
		}
		var longest []byte
		for _, name := range names {
			text := trimmed(f[name])
			if path.Base(name) == path.Base(string(source)) && len(text) > len(longest) && bytes.HasPrefix(body, text) {
				longest = text
			}
		}
		crds = append(crds, Document{string(source), body[:len(longest)]})
		printed = bytes.TrimLeft(body[len(longest):], " \t\r\n")
	}
}

// trimmed is a file of a crds folder as Helm prints it.
func trimmed(text []byte) []byte { return bytes.TrimRight(yamledit.TrimBOM(text), " \t\r\n") }

// splitTemplates ends each document as Helm's library does: the last of a template as it is, and the others trimmed.
func splitTemplates(printed []byte) (documents []Document) {
	for part := range bytes.SplitSeq(bytes.TrimPrefix(printed, []byte(sourceLine)), []byte("\n"+sourceLine)) {
		source, text, _ := bytes.Cut(part, []byte("\n"))
		text = bytes.TrimRight(text, " \t\r\n")
		if string(bytes.TrimSpace(text)) == strings.TrimSpace(endMark) {
			continue
		}
		if text = bytes.ReplaceAll(text, []byte(endMark), nil); len(bytes.TrimSpace(text)) > 0 {
			documents = append(documents, Document{string(source), text})
		}
	}
	return documents
}

// Join returns the documents as helm template prints them.
func Join(documents []Document) (manifests []byte) {
	for _, document := range documents {
		manifests = fmt.Appendf(manifests, "%s%s\n%s\n", sourceLine, document.Source, document.Text)
	}
	return manifests
}
