package tags

import (
	"slices"
	"strings"
)

// The last number of 1.0.2-18 is a revision in one repository, and Node.js 18 in another. Only the other
// tags tell: a runtime also stands on the short aliases 1.0-18 and 1-18, and a revision does not.

// mayEndInRuntime reports a version with one bare number after it. No runtime is at version 0 or 1.
func (s shape) mayEndInRuntime() bool {
	last := len(s.numbers) - 1
	return last == s.end && len(s.core()) > 1 && len(s.words[last]) == 1 && s.isRevision(last) &&
		compareNumbers(s.numbers[last], "1") > 0
}

// shapeOnRuntime is shapeOf with a last number that stays.
func shapeOnRuntime(tag string) (shape, error) {
	s, err := shapeOf(tag)
	if err == nil && s.mayEndInRuntime() {
		s.mayMove[s.end] = false
	}
	return s, err
}

// OnRuntime returns the series that a tag starts if its last number is a runtime. It is nil if that cannot be one.
func (t *Track) OnRuntime(start string) *Series {
	if s, err := shapeOf(start); err != nil || t.pattern != nil || !s.mayEndInRuntime() {
		return nil
	}
	series, err := t.seriesOf(start, shapeOnRuntime)
	if err != nil {
		return nil
	}
	return &series
}

// HasRuntimeAlias reports whether a listed tag is a shorter version with the same last number as tag.
func HasRuntimeAlias(listed []string, tag string) bool {
	s, err := shapeOf(tag)
	if err != nil || !s.mayEndInRuntime() {
		return false
	}
	suffix := s.words[s.end] + s.numbers[s.end] + s.words[s.end+1]
	version := strings.TrimSuffix(tag, suffix)
	for range len(s.core()) - 1 {
		version = version[:strings.LastIndexByte(version, '.')]
		if slices.Contains(listed, version+suffix) {
			return true
		}
	}
	return false
}
