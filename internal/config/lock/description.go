package lock

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/pkg/report"
)

// A description is a comment, so that releases which know none still read the file:
//
//	# 6754af9632a2 is version "1.4.3" revision "9f2c1e7" created "2026-03-01T10:00:00Z"
//
// It starts with its digest, so that it is void once an editor has put in another.

// maxDescribed bounds each text that a registry can put into the file.
const maxDescribed = 200

type describedField struct {
	name  string
	value *string
}

func fieldsOf(build *report.Build) []describedField {
	return []describedField{{"version", &build.Version}, {"revision", &build.Revision}, {"created", &build.Created}}
}

// Shortened cuts a description to what the file keeps.
func Shortened(build report.Build) report.Build {
	for _, field := range fieldsOf(&build) {
		*field.value = fmt.Sprintf("%.*s", maxDescribed, strings.TrimSpace(*field.value))
	}
	return build
}

func descriptionStart(digest string) string {
	_, hex, _ := strings.Cut(digest, ":")
	return fmt.Sprintf("# %.12s is", hex)
}

// comment is empty without a description. Go's quotes keep any text on one line.
func (e Entry) comment() string {
	if e.Build == (report.Build{}) {
		return ""
	}
	parts := []string{" ", descriptionStart(e.Digest)}
	for _, field := range fieldsOf(&e.Build) {
		if *field.value != "" {
			parts = append(parts, field.name, strconv.Quote(*field.value))
		}
	}
	return strings.Join(parts, " ")
}

// parseDescription is empty for any other comment.
func parseDescription(comment, digest string) (build report.Build) {
	rest, isOfDigest := strings.CutPrefix(comment, descriptionStart(digest))
	if !isOfDigest {
		return build
	}
	for _, field := range fieldsOf(&build) {
		after, isNamed := strings.CutPrefix(rest, " "+field.name+" ")
		quoted, err := strconv.QuotedPrefix(after)
		if isNamed && err == nil {
			// QuotedPrefix has checked it.
			*field.value, _ = strconv.Unquote(quoted)
			rest = after[len(quoted):]
		}
	}
	return build
}
