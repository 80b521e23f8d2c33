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

// From returns the series that a tag starts. The error completes "the tag ...".
func (t *Track) From(start string) (Series, error) { return t.seriesOf(start, shapeOf) }

func (t *Track) seriesOf(start string, read func(tag string) (shape, error)) (Series, error) {
	if t.pattern != nil {
		return Series{track: t}, nil
	}
	s, err := read(start)
	switch {
	case errors.Is(err, errNoVersion):
		return Series{}, err
	case holdsCommitHash(start):
		return Series{}, errors.New("holds a commit hash, which has no order")
	case hasWord(s.words[1:], preReleaseMarks):
		return Series{}, errors.New("is a pre-release, and the release would have another shape")
	case err != nil:
		return Series{}, err
	}
	return Series{track: t, shape: s.text(t.fixedParts), read: read}, nil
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

var preReleaseMarks = []string{"alpha", "beta", "rc", "pre", "preview", "snapshot", "nightly", "canary"}

// hasWord reports whether one of the wanted words stands alone in any of the texts.
func hasWord(texts, wanted []string) bool {
	for _, text := range texts {
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), isSeparator) {
			if slices.Contains(wanted, word) {
				return true
			}
		}
	}
	return false
}

// allows holds the numeric core alone to the range, so that a suffix is no pre-release.
func (t *Track) allows(s shape) bool {
	if t.bounds == nil {
		return true
	}
	core, err := semver.NewVersion(strings.Join(s.core()[:min(len(s.core()), fullVersionParts)], "."))
	return err == nil && t.bounds.Check(core)
}
