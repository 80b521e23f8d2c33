package diff

import (
	"bytes"
	"slices"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

const contextLines = 3

// hunk is a run of whole lines of a document, and the splices in it. Offsets count in the document.
type hunk struct {
	start, end int
	splices    []yamledit.Splice
}

// hunks groups a document's splices.
func hunks(text []byte, splices []yamledit.Splice) []hunk {
	var all []hunk
	for _, s := range splices {
		last := len(all) - 1
		if last < 0 || s.Start >= all[last].end && lineStart(text, s.Start) > all[last].end {
			start := lineStart(text, s.Start)
			all = append(all, hunk{start: start, end: start})
			last++
		}
		h := &all[last]
		h.splices = append(h.splices, s)
		addsWholeLines := s.Start == s.End && strings.HasSuffix(s.Text, "\n") && s.Start > 0 && text[s.Start-1] == '\n'
		if !addsWholeLines && s.End >= h.end {
			h.end = yamledit.LineEnd(text, s.End)
		}
	}
	return all
}

func lineStart(text []byte, at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }

// addContext widens each hunk over the lines around it that are of use and safe to show.
func addContext(all []hunk, before *redactor) {
	text := before.text
	isContext := func(start, end int) bool {
		return isOutline(text[start:end]) && before.isClear(yamledit.Span{Start: start, End: end})
	}
	for i := range all {
		h := &all[i]
		floor, ceiling := 0, len(text)
		if i > 0 {
			floor = all[i-1].end
		}
		if i+1 < len(all) {
			ceiling = all[i+1].start
		}
		for range contextLines {
			if h.start > floor && isContext(lineStart(text, h.start-1), h.start) {
				h.start = lineStart(text, h.start-1)
			}
			if h.end < ceiling && isContext(h.end, yamledit.LineEnd(text, h.end)) {
				h.end = yamledit.LineEnd(text, h.end)
			}
		}
	}
}

var outlineKeys = []string{
	"apiVersion", "kind", "name", "namespace", "image", "imagePullPolicy", "pullPolicy", "restartPolicy", "replicas",
	"completions", "parallelism", "backoffLimit", "activeDeadlineSeconds", "ttlSecondsAfterFinished", "schedule",
}

// isOutline reports a line that helps to place a change: a key that opens a block, or a field that the policy bears on.
func isOutline(line []byte) bool {
	key, value, isField := strings.Cut(strings.TrimLeft(strings.TrimSpace(string(line)), "- "), ":")
	key, value = strings.Trim(key, `"`), strings.Trim(value, ` ",{[`)
	if !isField || strings.ContainsFunc(key, func(r rune) bool { return !yamledit.IsBareKeyRune(r) }) ||
		strings.ContainsAny(value, " ,") {
		return false
	}
	return value == "" || slices.Contains(outlineKeys, key)
}

func (h hunk) marks() (marks []int) {
	for _, s := range h.splices {
		marks = append(marks, s.Marks...)
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}

// growth is how many bytes the hunk's splices add.
func (h hunk) growth() (bytes int) {
	for _, s := range h.splices {
		bytes += len(s.Text) - (s.End - s.Start)
	}
	return bytes
}

// diffLine is a line of the edited document if its sign is +, and else of the original.
type diffLine struct {
	sign byte
	yamledit.Span
}

// lines compares the hunk in the two texts. In after it starts shift bytes later.
func (h hunk) lines(before, after []byte, shift int) (lines []diffLine) {
	add := func(sign byte, text []byte, start, end int) {
		for line := range bytes.Lines(text[start:end]) {
			lines = append(lines, diffLine{sign, yamledit.Span{Start: start, End: start + len(line)}})
			start += len(line)
		}
	}
	done := h.start
	for _, edit := range udiff.Lines(string(before[h.start:h.end]),
		string(after[h.start+shift:h.end+shift+h.growth()])) {
		start, end := h.start+edit.Start, h.start+edit.End
		add(' ', before, done, start)
		add('-', before, start, end)
		add('+', after, start+shift, start+shift+len(edit.New))
		shift += len(edit.New) - (end - start)
		done = end
	}
	add(' ', before, done, h.end)
	return lines
}
