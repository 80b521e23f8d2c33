package tags

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
)

// maxTrackLength keeps the name of a series within what YAML allows a key.
const maxTrackLength = 256

// Track is a rule's choice of the tags to follow.
type Track struct {
	// fixedParts counts the parts of a version's core that stay.
	fixedParts int
	// text is that of bounds or of pattern. At most one of them is set.
	text    string
	bounds  *semver.Constraints
	pattern *regexp.Regexp
}

// ParseTrack reads patch, minor, major or a range.
func ParseTrack(text string) (*Track, error) {
	if fixed := slices.Index([]string{"major", "minor", "patch"}, strings.ToLower(text)); fixed >= 0 {
		return &Track{fixedParts: fixed}, nil
	}
	text = strings.Join(strings.Fields(text), " ")
	bounds, err := semver.NewConstraint(text)
	if err != nil {
		return nil,
			fmt.Errorf(`%q is not patch, minor, major, or a range such as ">=1.4, <1.7"; `+
				`for a regular expression, write {pattern: ...}`, text)
	}
	return &Track{text: text, bounds: bounds}, checkText(text)
}

// ParsePattern reads a regular expression for whole tags, which are ordered by its groups.
func ParsePattern(text string) (*Track, error) {
	whole, err := textmatch.CompileWhole(text)
	if err != nil {
		return nil, err
	}
	if whole.NumSubexp() == 0 {
		return nil, errors.New(`the pattern needs a group to order tags by, as in 'main-(\d+)'`)
	}
	return &Track{text: text, pattern: whole}, checkText(text)
}

func checkText(text string) error {
	if len(text) > maxTrackLength || !IsSeriesName(text) {
		return fmt.Errorf("it must be printable ASCII, as tags are, and at most %d characters", maxTrackLength)
	}
	return nil
}

// IsSeriesName reports whether text could be the name of a series.
func IsSeriesName(text string) bool {
	const longestShape = 200
	isUnprintable := func(r rune) bool { return r < ' ' || r > '~' }
	return text != "" && len(text) <= maxTrackLength+longestShape && !strings.ContainsFunc(text, isUnprintable)
}

// From returns the series that a tag starts. The error completes "its tag ...".
func (t *Track) From(start string) (Series, error) {
	if t.pattern != nil {
		return Series{track: t}, nil
	}
	v, isVersion := Parse(start)
	switch {
	case !isVersion:
		return Series{}, errors.New("is no version")
	case holdsCommitHash(start):
		return Series{}, errors.New("holds a commit hash, which has no order")
	case slices.ContainsFunc(v.words[1:], isPreRelease):
		return Series{}, errors.New("is a pre-release, and the release would have another shape")
	}
	return Series{track: t, shape: t.shapeOf(v)}, nil
}

func holdsCommitHash(tag string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(tag, isSeparator), isCommitHash)
}

func isCommitHash(part string) bool {
	const shortestHash = 7
	// git describe puts a g in front.
	digits := strings.TrimPrefix(part, "g")
	return len(digits) >= shortestHash && strings.Trim(digits, "0123456789abcdef") == "" &&
		strings.ContainsAny(part, "abcdefg")
}

func isPreRelease(word string) bool {
	marks := []string{"alpha", "beta", "rc", "pre", "preview", "snapshot", "nightly", "canary"}
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(word), isSeparator),
		func(part string) bool { return slices.Contains(marks, part) })
}

// shapeOf writes * for each number that may move. One that looks like a date or a
// hash is **, so that 2024.1.1 and 1.2.20240101 never follow 1.2.3.
func (t *Track) shapeOf(v Version) string {
	start, end := v.core()
	var shape strings.Builder
	for i, number := range v.numbers {
		shape.WriteString(v.words[i])
		isYear := i == start && len(number) == len("2000") && strings.HasPrefix(number, "20")
		switch {
		case i < min(start+t.fixedParts, end), i >= end && namesVariant(v.words[i]):
			shape.WriteString(number)
		case isYear || len(number) >= len("YYMMDD"):
			shape.WriteString("**")
		default:
			shape.WriteString("*")
		}
	}
	return shape.String() + v.words[len(v.numbers)]
}

// namesVariant reports a suffix whose number says what an image is for, and not how new it is: arm32v7, jdk17, cuda12.
func namesVariant(word string) bool {
	variants := []string{
		"aarch", "amd", "arm", "armv", "i", "mips", "ppc", "riscv", "x",
		"cu", "cuda", "el", "java", "jdk", "jre", "ltsc", "node", "openjdk", "pg", "php", "py", "python", "ubi",
	}
	name := word[strings.LastIndexFunc(word, isSeparator)+1:]
	return word == "v" || slices.Contains(variants, strings.ToLower(name))
}

// allows holds the numeric core alone to the range, so that a suffix is no pre-release.
func (t *Track) allows(v Version) bool {
	const semverParts = 3
	if t.bounds == nil {
		return true
	}
	start, end := v.core()
	core, err := semver.NewVersion(strings.Join(v.numbers[start:min(end, start+semverParts)], "."))
	return err == nil && t.bounds.Check(core)
}
