// Package tags orders image tags, and chooses among them. Plain semver does
// not fit them: it takes 1.3-alpine for a pre-release, and sorts -r10 below -r9.
package tags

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
	words   []string
	numbers []string
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func isSeparator(r rune) bool { return r == '-' || r == '_' || r == '.' }

func split(text string) (v Version) {
	for rest := text; ; {
		digits := strings.TrimLeftFunc(rest, func(r rune) bool { return !isDigit(r) })
		v.words = append(v.words, rest[:len(rest)-len(digits)])
		if digits == "" {
			return v
		}
		rest = strings.TrimLeftFunc(digits, isDigit)
		v.numbers = append(v.numbers, digits[:len(digits)-len(rest)])
	}
}

// Parse reports whether tag is a version: it has dotted numbers, or one short number that stands apart.
func Parse(tag string) (Version, bool) {
	v := split(tag)
	if v.numbers == nil {
		return Version{}, false
	}
	start, end := v.firstDotted()
	before, after := v.words[0], v.words[1]
	startsApart := before == "" || before == "v" || isSeparator(rune(before[len(before)-1]))
	endsApart := after == "" || isSeparator(rune(after[0]))
	return v, end-start > 1 || startsApart && endsApart && len(v.numbers[0]) <= longestLoneNumber
}

// firstDotted places the first run of dotted numbers, or else the first number.
func (v Version) firstDotted() (start, end int) {
	start = max(slices.Index(v.words[1:len(v.numbers)], "."), 0)
	return start, v.endOfRun(start)
}

// endOfRun is the place after the last number that dots join to the one at start.
func (v Version) endOfRun(start int) int {
	end := start + 1
	for end < len(v.numbers) && v.words[end] == "." {
		end++
	}
	return end
}

// Compare orders two versions. ok is false unless they have the same prefix, number of parts and suffix.
func (v Version) Compare(other Version) (order int, ok bool) {
	if !slices.Equal(v.words, other.words) {
		return 0, false
	}
	return slices.CompareFunc(v.numbers, other.numbers, compareNumbers), true
}

// compareNumbers takes any number of digits.
func compareNumbers(a, b string) int {
	a = strings.TrimLeft(a, "0")
	b = strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// compareNaturally orders any two texts, with their runs of digits as numbers.
func compareNaturally(a, b string) int {
	first, second := split(a), split(b)
	shared := min(len(first.numbers), len(second.numbers))
	for i := range shared {
		order := cmp.Or(cmp.Compare(first.words[i], second.words[i]),
			compareNumbers(first.numbers[i], second.numbers[i]))
		if order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(first.words[shared], second.words[shared]), len(first.numbers)-len(second.numbers))
}

// IsLower reports whether both tags are versions of one shape, and tag is below other.
func IsLower(tag, other string) bool {
	first, firstIsVersion := Parse(tag)
	second, secondIsVersion := Parse(other)
	order, sameShape := first.Compare(second)
	return firstIsVersion && secondIsVersion && sameShape && order < 0
}
