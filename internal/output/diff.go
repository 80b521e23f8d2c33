package output

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/pipeline"
	"github.com/pinfloat/pinfloat/internal/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Diff writes what a run changes as a unified diff. Each hunk's header names
// the object and the policy lines behind it.
func Diff(w io.Writer, edited []pipeline.Edited) error {
	d := differ{out: bufio.NewWriter(w), colours: paletteFor(w)}
	for i := range edited {
		if e := &edited[i]; e.Input != d.input {
			d.input, d.line, d.counted, d.shift = e.Input, 1, 0, 0
			d.print(bold, "--- ", e.Input.Name)
			d.print(bold, "+++ ", e.Input.Name)
		}
		d.document(&edited[i])
	}
	return d.out.Flush()
}

type differ struct {
	out     *bufio.Writer
	colours palette
	input   *pipeline.Input
	// line is the input's line at the offset counted; shift is how many lines have been added above it.
	line, counted, shift int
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

func (d *differ) document(e *pipeline.Edited) {
	doc := *e.Document
	splices := slices.Clone(e.Splices)
	for i := range splices {
		splices[i].Start -= doc.Offset
		splices[i].End -= doc.Offset
	}
	changed := changedValues(e.Changes)
	before := newScreen(doc, changed)
	after := newScreen(yamledit.Document{Text: yamledit.Apply(doc.Text, splices), JSON: doc.JSON}, changed)
	all := hunks(doc.Text, splices)
	if !e.HasSecret {
		addContext(all, before)
	}
	growth := 0
	for _, h := range all {
		var changes []report.Change
		for _, mark := range h.marks() {
			changes = append(changes, e.Changes[mark])
		}
		lines := h.lines(before.text, after.text, growth)
		growth += h.growth()
		d.header(doc.Offset+h.start, lines, changes)
		if e.HasSecret || !d.lines(lines, before, after) {
			d.fields(changes)
		}
	}
}

// header starts a hunk at an offset of the input.
func (d *differ) header(offset int, lines []diffLine, changes []report.Change) {
	d.line += bytes.Count(d.input.Text[d.counted:offset], []byte("\n"))
	d.counted = offset
	var before, after int
	for _, l := range lines {
		before += boolToInt(l.sign != '+')
		after += boolToInt(l.sign != '-')
	}
	// By convention an empty range starts at the line before it.
	d.print(cyan, fmt.Sprintf("@@ -%d,%d +%d,%d @@ ", d.line-boolToInt(before == 0), before, d.line+d.shift, after), heading(changes))
	d.shift += after - before
}

// lines prints a hunk's lines if all of them can be shown, and reports whether it did.
func (d *differ) lines(lines []diffLine, before, after *screen) bool {
	texts := make([]string, len(lines))
	for i, l := range lines {
		side := before
		if l.sign == '+' {
			side = after
		}
		text, ok := side.show(l.Span)
		if !ok {
			return false
		}
		texts[i] = text
	}
	for i, l := range lines {
		d.print(map[byte]string{'-': red, '+': green}[l.sign], string(l.sign), texts[i])
	}
	return true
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

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}
