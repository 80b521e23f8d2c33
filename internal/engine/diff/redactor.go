package diff

import (
	"regexp"
	"sort"
	"strings"
	"sync"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// maxShownLine keeps a whole document on one line out of a diff.
const maxShownLine = 400

// redactor decides which lines of one document a diff may show.
type redactor struct {
	text []byte
	// values and comments are the text that is not known to be safe.
	values, comments []yamledit.Span
	// changed holds the values that the reports show anyway.
	changed map[string]bool
}

// newRedactor takes the text of one document, which it splits anew so that its offsets start at 0.
func newRedactor(text []byte, changed map[string]bool) *redactor {
	s := &redactor{text: text, changed: changed}
	documents := yamledit.Split(text)
	if len(documents) != 1 || len(documents[0].Text) != len(text) {
		s.values = []yamledit.Span{{End: len(text)}}
		return s
	}
	s.values, s.comments = documents[0].Opaque(manifest.CanShow)
	return s
}

func changedValues(changes []report.Change) map[string]bool {
	values := map[string]bool{"": true}
	for _, c := range changes {
		values[c.From] = true
		values[c.To] = true
		// A variable that is added is NAME=value.
		_, value, _ := strings.Cut(c.To, "=")
		values[value] = true
	}
	return values
}

// within returns the parts of spans that lie on line.
func within(spans []yamledit.Span, line yamledit.Span) (parts []yamledit.Span) {
	first := sort.Search(len(spans), func(i int) bool { return spans[i].End > line.Start })
	for _, span := range spans[first:] {
		if span.Start >= line.End {
			break
		}
		parts = append(parts, yamledit.Span{Start: max(span.Start, line.Start), End: min(span.End, line.End)})
	}
	return parts
}

// isClear reports a line with no comment and no value that may be a secret.
func (s *redactor) isClear(line yamledit.Span) bool {
	return within(s.values, line) == nil && within(s.comments, line) == nil
}

// labelled takes a value out of its quotes, and from behind a flag or a key that says image.
var labelled = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\s"']*(?:--[\w.-]+=|(?:- +)?["']?[\w.-]*image["']?(?: *=|:) *|- +)?` +
		`["']?(\S*?)["']?,?\s*$`)
})

// show returns a changed line without its comment. ok is false if it holds a
// value that is neither known to be safe nor one of the changes.
func (s *redactor) show(line yamledit.Span) (text string, ok bool) {
	if line.End-line.Start > maxShownLine {
		return "", false
	}
	for _, value := range within(s.values, line) {
		written := string(s.text[value.Start:value.End])
		match := labelled().FindStringSubmatch(written)
		if !s.changed[strings.Trim(written, "\"' \r\n")] && (match == nil || !s.changed[match[1]]) {
			return "", false
		}
	}
	if comments := within(s.comments, line); comments != nil {
		return strings.TrimRight(string(s.text[line.Start:comments[0].Start]), " \t"), true
	}
	return string(s.text[line.Start:line.End]), true
}
