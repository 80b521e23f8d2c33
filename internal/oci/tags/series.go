package tags

import (
	"cmp"
	"slices"
	"strings"
)

// Series is the tags that a track may move between, from some start. Each of them starts the same series.
type Series struct {
	track *Track
	// shape is what read gives for each tag. Neither is set for a pattern.
	shape string
	read  func(tag string) (shape, error)
	// variant is nil unless it narrows a former series.
	variant *Series
}

// String names the series in the lock file, as 1.4.*, or *.*.*-alpine in >=1.4, or /main-(\d+)/.
func (s Series) String() string {
	switch {
	case s.track.pattern != nil:
		return "/" + s.track.text + "/"
	case s.track.bounds != nil:
		return s.shape + " in " + s.track.text
	}
	return s.shape
}

// Has reports whether tag is in the series.
func (s Series) Has(tag string) bool {
	if s.track.pattern != nil {
		return !isSignatureTag(tag) && s.track.pattern.MatchString(tag)
	}
	read, hasShape := s.shaped(tag)
	return hasShape && s.track.allows(read) && (s.variant == nil || s.variant.Has(tag))
}

// shaped reports whether a tag would be in the series, but for its range.
func (s Series) shaped(tag string) (shape, bool) {
	read, err := s.read(tag)
	return read, err == nil && read.text(s.track.fixedParts) == s.shape && !holdsCommitHash(tag)
}

// IsRangeName reports the name of a series that has a range.
func IsRangeName(name string) bool {
	return !strings.HasPrefix(name, "/") && strings.Contains(name, " in ")
}

// isSignatureTag reports a tag under which cosign keeps what belongs to another image.
func isSignatureTag(tag string) bool {
	const hexDigits = 64
	rest, found := strings.CutPrefix(tag, "sha256-")
	return found && len(rest)-len(strings.TrimLeft(rest, "0123456789abcdef")) == hexDigits
}

// Compare orders two tags of the series.
func (s Series) Compare(a, b string) int {
	if pattern := s.track.pattern; pattern != nil {
		return slices.CompareFunc(pattern.FindStringSubmatch(a)[1:], pattern.FindStringSubmatch(b)[1:],
			compareNaturally)
	}
	return compareNaturally(a, b)
}

// IsAbove reports whether tag is in the series, and other is below it or outside.
func (s Series) IsAbove(tag, other string) bool {
	return s.Has(tag) && (!s.Has(other) || s.Compare(tag, other) > 0)
}

// IsBelow reports whether a tag of the series is lower than other, which may be outside its range.
func (s Series) IsBelow(tag, other string) bool {
	hasOrder := s.Has(other)
	if !hasOrder && s.track.pattern == nil {
		_, hasOrder = s.shaped(other)
	}
	return hasOrder && s.Compare(tag, other) < 0
}

// Descending orders tags of the series from the highest, and equal ones by their text.
func (s Series) Descending(a, b string) int { return cmp.Or(s.Compare(b, a), cmp.Compare(b, a)) }

// Newest returns up to count of the series' tags, highest first, in whatever order they come.
func (s Series) Newest(tags []string, count int) (newest []string) {
	// Registries list in rising order, so from the end most tags take one comparison.
	for _, tag := range slices.Backward(tags) {
		if !s.Has(tag) || len(newest) == count && s.Descending(tag, newest[count-1]) >= 0 {
			continue
		}
		if place, isRepeat := slices.BinarySearchFunc(newest, tag, s.Descending); !isRepeat {
			newest = slices.Insert(newest, place, tag)
			newest = newest[:min(len(newest), count)]
		}
	}
	return newest
}
