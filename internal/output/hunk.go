package output

import (
	"bytes"
	"slices"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/pinfloat/pinfloat/internal/manifest"
	"github.com/pinfloat/pinfloat/internal/pipeline"
	"github.com/pinfloat/pinfloat/internal/yamledit"
)

const (
	contextLines = 3
	// A longer line is a whole document or an embedded file, which may hold anything.
	maxShownLine = 400
)

// hunk is a run of whole lines of the input, and the splices in it.
type hunk struct {
	start, end int
	splices    []yamledit.Splice
}

// hunks groups a document's splices. Their context stops short of any line that may be a secret.
func hunks(e *pipeline.Edited) []hunk {
	text := e.Input.Text
	var all []hunk
	for _, s := range e.Splices {
		last := len(all) - 1
		if last < 0 || s.Start >= all[last].end && lineStart(text, s.Start) > all[last].end {
			start := lineStart(text, s.Start)
			all, last = append(all, hunk{start: start, end: start}), last+1
		}
		h := &all[last]
		addsWholeLines := s.Start == s.End && strings.HasSuffix(s.Text, "\n") && s.Start > 0 && text[s.Start-1] == '\n'
		if h.splices = append(h.splices, s); !addsWholeLines && s.End >= h.end {
			h.end = lineEnd(text, s.End)
		}
	}
	for i := range all {
		floor, ceiling := e.Start, e.End
		if i > 0 {
			floor = all[i-1].end
		}
		if i+1 < len(all) {
			ceiling = all[i+1].start
		}
		if !e.HasSecret {
			all[i].addContext(text, floor, ceiling)
		}
	}
	return all
}

func lineStart(text []byte, at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }

func lineEnd(text []byte, at int) int {
	if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

func (h *hunk) addContext(text []byte, floor, ceiling int) {
	for range contextLines {
		if h.start > floor && isStructure(text[lineStart(text, h.start-1):h.start]) {
			h.start = lineStart(text, h.start-1)
		}
		if h.end < ceiling && isStructure(text[h.end:lineEnd(text, h.end)]) {
			h.end = lineEnd(text, h.end)
		}
	}
}

// isStructure reports a line that cannot hold a credential: a key that opens a
// block, or a field that is known to be harmless.
func isStructure(line []byte) bool {
	key, value, isField := strings.Cut(strings.TrimLeft(strings.TrimSpace(string(line)), "- "), ":")
	key, value = strings.Trim(key, `"`), strings.Trim(value, ` ",{[`)
	if !isField || strings.ContainsFunc(key, func(r rune) bool { return !yamledit.IsBareKeyRune(r) }) || strings.ContainsAny(value, " ,") {
		return false
	}
	return value == "" || slices.Contains([]string{"apiVersion", "kind", "name", "namespace", "image", "imagePullPolicy", "pullPolicy",
		"restartPolicy", "replicas", "completions", "parallelism", "backoffLimit", "activeDeadlineSeconds", "ttlSecondsAfterFinished", "schedule"}, key)
}

// isSafeToShow judges what the changed lines hold besides the changes.
func (h hunk) isSafeToShow(text []byte) bool {
	done := h.start
	for _, s := range append(slices.Clip(h.splices), yamledit.Splice{Start: h.end, End: h.end}) {
		// A written-out alias repeats values from elsewhere.
		if strings.Contains(s.Text, "{") && (len(s.Text) > maxShownLine || mayHoldCredential(s.Text)) {
			return false
		}
		for line := range bytes.Lines(text[done:s.Start]) {
			if len(line) > maxShownLine || !isStructure(line) && mayHoldCredential(string(line)) {
				return false
			}
		}
		done = s.End
	}
	return true
}

// mayHoldCredential distrusts any variable on a line in flow style, whatever it is called.
func mayHoldCredential(text string) bool {
	return manifest.MayBeCredential(text) || strings.Contains(text, "env") && strings.Contains(text, "value")
}

func (h hunk) marks() (marks []int) {
	for _, s := range h.splices {
		marks = append(marks, s.Marks...)
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}

type diffLine struct {
	sign byte
	text string
}

func (h hunk) lines(text []byte) (lines []diffLine) {
	splices := slices.Clone(h.splices)
	for i := range splices {
		splices[i].Start, splices[i].End = splices[i].Start-h.start, splices[i].End-h.start
	}
	add := func(sign byte, text string) {
		for line := range strings.Lines(text) {
			lines = append(lines, diffLine{sign, line})
		}
	}
	before, done := string(text[h.start:h.end]), 0
	for _, edit := range udiff.Lines(before, string(yamledit.Apply(text[h.start:h.end], splices))) {
		add(' ', before[done:edit.Start])
		add('-', before[edit.Start:edit.End])
		add('+', edit.New)
		done = edit.End
	}
	add(' ', before[done:])
	return lines
}
