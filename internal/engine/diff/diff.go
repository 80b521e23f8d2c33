// Package diff turns a run's edits into hunks that hold no secret.
package diff

import (
	"bytes"
	"strings"

	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Files returns the hunks of each input that changes. The edits must have their changes.
func Files(edited []streams.Edited) []report.FileDiff {
	var files []report.FileDiff
	var at position
	for i := range edited {
		e := &edited[i]
		if e.Input != at.input {
			at = position{input: e.Input, line: 1}
			files = append(files, report.FileDiff{File: e.Input.Name, Release: e.Input.Release})
		}
		file := &files[len(files)-1]
		file.Hunks = append(file.Hunks, documentHunks(e, &at)...)
	}
	return files
}

// position counts the lines of one input as its hunks come.
type position struct {
	input *streams.Input
	// line is the input's line at the offset counted; added is how many lines have been added above it.
	line, counted, added int
}

// place returns the ranges of a hunk that starts at an offset of the input.
func (p *position) place(offset int, lines []diffLine) (before, after report.LineRange) {
	p.line += bytes.Count(p.input.Text[p.counted:offset], []byte("\n"))
	p.counted = offset
	before.Start = p.line
	after.Start = p.line + p.added
	for _, l := range lines {
		if l.sign != '+' {
			before.Count++
		}
		if l.sign != '-' {
			after.Count++
		}
	}
	if before.Count == 0 {
		before.Start--
	}
	p.added += after.Count - before.Count
	return before, after
}

func documentHunks(e *streams.Edited, at *position) (shown []report.Hunk) {
	doc := e.Document
	splices := yamledit.RelativeTo(doc.Offset, e.Splices)
	changed := changedValues(e.Changes)
	before := newRedactor(doc.Text, changed)
	after := newRedactor(yamledit.Apply(doc.Text, splices), changed)
	all := hunks(doc.Text, splices)
	if !e.HasSecret {
		addContext(all, before)
	}
	growth := 0
	for _, h := range all {
		var hunk report.Hunk
		for _, mark := range h.marks() {
			hunk.Changes = append(hunk.Changes, e.Changes[mark])
		}
		lines := h.lines(before.text, after.text, growth)
		growth += h.growth()
		hunk.Before, hunk.After = at.place(doc.Offset+h.start, lines)
		if !e.HasSecret {
			hunk.Lines = shownLines(lines, before, after)
		}
		shown = append(shown, hunk)
	}
	return shown
}

// shownLines returns nil unless all of the lines can be shown.
func shownLines(lines []diffLine, before, after *redactor) []report.Line {
	shown := make([]report.Line, len(lines))
	for i, l := range lines {
		side := before
		if l.sign == '+' {
			side = after
		}
		text, ok := side.show(l.Span)
		if !ok {
			return nil
		}
		shown[i] = report.Line{Sign: l.sign, Text: strings.TrimRight(text, "\r\n")}
	}
	return shown
}
