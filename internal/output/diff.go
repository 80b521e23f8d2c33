package output

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/pkg/report"
)

// Diff writes what a run changes as a unified diff. Each hunk's header names
// the object and the policy lines behind it.
func Diff(w io.Writer, files []report.FileDiff) error {
	d := differ{out: bufio.NewWriter(w), colours: paletteFor(w)}
	for _, file := range files {
		name := Where(report.Place{Release: file.Release, Source: file.File})
		d.print(bold, "--- ", name)
		d.print(bold, "+++ ", name)
		for _, hunk := range file.Hunks {
			d.hunk(hunk)
		}
	}
	return d.out.Flush()
}

type differ struct {
	out     *bufio.Writer
	colours palette
}

func (d *differ) print(colour, prefix, text string) {
	pieces := strings.Split(strings.TrimRight(text, "\r\n"), "\t")
	for i := range pieces {
		pieces[i] = Escape(pieces[i])
	}
	if text = prefix + strings.Join(pieces, "\t"); colour != "" {
		text = d.colours.paint(colour, text)
	}
	fmt.Fprintln(d.out, text)
}

func (d *differ) hunk(h report.Hunk) {
	d.print(cyan, fmt.Sprintf("@@ -%d,%d +%d,%d @@ ", h.Before.Start, h.Before.Count, h.After.Start, h.After.Count),
		heading(h.Changes))
	if h.Lines == nil {
		d.fields(h.Changes)
	}
	for _, line := range h.Lines {
		d.print(map[byte]string{'-': red, '+': green}[line.Sign], string(line.Sign), line.Text)
	}
}

// fields shows only the changed values, where their lines may hold a secret too.
func (d *differ) fields(changes []report.Change) {
	for _, c := range changes {
		if c.From != "" {
			d.print(red, "-", c.Path+": "+c.From)
		}
		d.print(green, "+", c.Path+": "+c.To)
	}
}

func heading(changes []report.Change) string {
	var headings []string
	for _, c := range changes {
		place := c.Place
		place.Line = 0
		place.Release = ""
		if place.Source == place.File {
			place.Source = ""
		}
		text := Where(place) + ": " + c.Rule
		if !slices.ContainsFunc(headings, func(h string) bool { return strings.HasPrefix(h+",", text+",") }) {
			headings = append(headings, text)
		}
		if len(headings) > maxNamed {
			headings[maxNamed] = "..."
			break
		}
	}
	if headings == nil {
		return "written out, so that its value stays as it is"
	}
	return strings.Join(headings, "; ")
}
