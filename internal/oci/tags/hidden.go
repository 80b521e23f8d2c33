package tags

import (
	"cmp"
	"slices"
	"strings"
)

// Hidden returns the highest listed version that the track allows beyond reached, and
// that only its shape keeps out of the series. It is empty if there is none.
func (s Series) Hidden(listed []string, reached string) (hidden string) {
	from, err := shapeOf(reached)
	if err != nil || s.track.pattern != nil {
		return ""
	}
	highest := from
	for _, tag := range listed {
		other, err := shapeOf(tag)
		if err != nil || compareCores(other, from) <= 0 || !s.mayFollow(other, from) || holdsCommitHash(tag) {
			continue
		}
		// Of the tags of one version, the one with all its parts and the least else says most.
		order := cmp.Or(compareCores(other, highest), len(other.core())-len(highest.core()), len(hidden)-len(tag),
			cmp.Compare(hidden, tag))
		if order > 0 {
			hidden, highest = tag, other
		}
	}
	return hidden
}

// compareCores looks only at the parts that both have, since 1.4 is another name of the newest 1.4 release.
func compareCores(a, b shape) int {
	shared := min(len(a.core()), len(b.core()))
	return slices.CompareFunc(a.core()[:shared], b.core()[:shared], compareNumbers)
}

// mayFollow leaves out what is no later release of the same thing: a pre-release, a date, a counter or another product.
func (s Series) mayFollow(next, from shape) bool {
	fixed := min(s.track.fixedParts, len(from.core()))
	if len(next.core()) < fixed || !slices.Equal(next.core()[:fixed], from.core()[:fixed]) || !s.track.allows(next) ||
		(len(next.core()) == 1) != (len(from.core()) == 1) || next.prefix() != from.prefix() {
		return false
	}
	for i := range min(len(next.core()), len(from.core())) {
		// A counter grows into such a number by one digit at most. A year may start a project's calendar versions.
		isCalendar := i == 0 && isYear(next.core()[0]) && len(next.core()) > 1
		if next.isDateLike(next.start+i) && !isCalendar && len(next.core()[i]) > len(from.core()[i])+1 {
			return false
		}
	}
	return !hasWord(next.words[next.end:], preReleaseMarks) &&
		!hasWord(next.words[next.end:], []string{"a", "b", "dev", "ea"})
}

// prefix is the text before the version, without a v.
func (s shape) prefix() string {
	text := s.words[0]
	for i := range s.start {
		text += s.numbers[i] + s.words[i+1]
	}
	return strings.TrimSuffix(text, "v")
}
