package output

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// JSON writes value indented. It also escapes the control characters that JSON
// allows raw, since a terminal would act on them.
func JSON(w io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for _, r := range strings.ReplaceAll(encoded.String(), "##[", `##\u005b`) {
		if r == '\n' || !isUnsafe(r) {
			_, _ = out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
	}
	return out.Flush()
}

// Report writes r as JSON, with findings and changes that are empty rather than null.
func Report(w io.Writer, r report.Report) error {
	r.Findings = orEmpty(r.Findings)
	r.Changes = orEmpty(r.Changes)
	return JSON(w, r)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// StandardInput is the name that stdin has in reports.
const StandardInput = streams.StandardInput

// location is the file that a finding can be shown at. A template has no line:
// those of the rendered stream do not match it.
func location(p report.Place) (file string, line int) {
	switch {
	case p.Origin.File != "":
		return p.Origin.File, p.Origin.Line
	case !streams.IsFile(p.Source):
		return "", 0
	case p.Source == p.File:
		return p.File, p.Line
	}
	return p.Source, 0
}

// GitHub writes findings as workflow commands, which GitHub Actions shows as annotations.
func GitHub(w io.Writer, findings []report.Finding) error {
	data := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	out := bufio.NewWriter(w)
	for _, f := range bySeverity(findings) {
		properties := "title=" + property.Replace(Escape(f.Check))
		if file, line := location(f.Place); file != "" {
			if properties += ",file=" + property.Replace(Escape(file)); line > 0 {
				properties += fmt.Sprintf(",line=%d", line)
			}
		}
		command := Level(f.Severity)
		if f.Severity == report.Note {
			command = "notice"
		}
		fmt.Fprintf(out, "::%s %s::%s\n", command, properties, data.Replace(Escape(Sentence(f))))
	}
	return out.Flush()
}
