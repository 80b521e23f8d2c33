// Package version orders image tags. Plain semver does not fit them: it takes
// 1.3-alpine for a pre-release, and sorts -r10 below -r9.
package version

import (
	"cmp"
	"slices"
	"strings"
)

// longestLoneNumber keeps dates and all-digit commit hashes from passing for a major version.
const longestLoneNumber = 6

// Version is a tag taken apart at its runs of digits.
type Version struct {
	// words holds the text before, between and after the numbers.
	words []string
	// numbers have no leading zeros.
	numbers []string
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func isSeparator(c byte) bool { return c == '-' || c == '_' || c == '.' }

// Parse reports whether tag is a version: it has dotted numbers, or one short number that stands apart.
func Parse(tag string) (Version, bool) {
	var v Version
	firstLength := 0
	for rest := tag; ; {
		digits := strings.TrimLeftFunc(rest, func(r rune) bool { return !isDigit(r) })
		v.words = append(v.words, rest[:len(rest)-len(digits)])
		if digits == "" {
			break
		}
		rest = strings.TrimLeftFunc(digits, isDigit)
		number := digits[:len(digits)-len(rest)]
		firstLength = cmp.Or(firstLength, len(number))
		v.numbers = append(v.numbers, strings.TrimLeft(number, "0"))
	}
	if v.numbers == nil {
		return Version{}, false
	}
	before, after := v.words[0], v.words[1]
	isDotted := len(v.numbers) > 1 && after == "."
	startsApart := before == "" || before == "v" || isSeparator(before[len(before)-1])
	endsApart := after == "" || isSeparator(after[0])
	return v, isDotted || startsApart && endsApart && firstLength <= longestLoneNumber
}

// Compare orders two versions. ok is false unless they have the same prefix, number of parts and suffix.
func (v Version) Compare(other Version) (order int, ok bool) {
	if !slices.Equal(v.words, other.words) {
		return 0, false
	}
	return slices.CompareFunc(v.numbers, other.numbers, func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	}), true
}

// IsLower reports whether both tags are versions of one shape, and tag is below other.
func IsLower(tag, other string) bool {
	first, firstIsVersion := Parse(tag)
	second, secondIsVersion := Parse(other)
	order, sameShape := first.Compare(second)
	return firstIsVersion && secondIsVersion && sameShape && order < 0
}
