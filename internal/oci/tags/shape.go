package tags

import (
	"errors"
	"slices"
	"strings"
)

// shape is a tag taken apart into its version, its variant and its revisions.
type shape struct {
	Version
	// start and end place major, minor and patch among the numbers.
	start, end int
	// mayMove tells of each number after those whether it says how new the image is, and not what it is for.
	mayMove []bool
}

var (
	errNoVersion = errors.New("is no version")
	errAmbiguous = errors.New("is ambiguous: it does not show which of its numbers are the version")
)

// shapeOf takes the leading numbers for the version. Its error completes "the tag ...".
func shapeOf(tag string) (shape, error) {
	v, isVersion := Parse(tag)
	if !isVersion {
		return shape{}, errNoVersion
	}
	s := shape{Version: v}
	if v.words[0] != "" && v.words[0] != "v" {
		s.start, _ = v.firstDotted()
	}
	s.end = v.endOfRun(s.start)
	s.mayMove = make([]bool, len(v.numbers))
	for i := s.start; i < len(v.numbers); i++ {
		s.mayMove[i] = i >= s.end && (s.isRevision(i) || s.isBaseRelease(i) || s.isInDate(i))
	}
	return s, s.checkVersion()
}

// checkVersion fails where other numbers of the tag could as well be its version.
func (s shape) checkVersion() error {
	prefix, parts := s.words[0], s.end-s.start
	after := s.words[s.end]
	otherDotted := -1
	for i := len(s.numbers) - 1; i > s.end; i-- {
		if s.words[i] == "." && !s.mayMove[i] {
			otherDotted = i - 1
		}
	}
	switch {
	case parts == 1 && (len(s.numbers[s.start]) > longestLoneNumber || after != "" && !isSeparator(rune(after[0]))):
		return errNoVersion
	// In 17-3.5, either may be the product's.
	case prefix == "" || prefix == "v":
		if parts == 1 && otherDotted == s.end && len(after) == 1 {
			return errAmbiguous
		}
	// After a word, a short number is most often that of a runtime or a system, as in python3.11 or ubuntu-24.04.
	case otherDotted >= 0, parts < fullVersionParts && (s.start > 0 || !announcesVersion(prefix)):
		return errAmbiguous
	}
	return nil
}

func announcesVersion(prefix string) bool {
	word := strings.TrimRightFunc(strings.ToLower(strings.TrimSuffix(prefix, "v")), isSeparator)
	return slices.Contains([]string{"build", "edge", "main", "master", "release", "stable", "version"}, word)
}

// isRevision reports the number of -r9, -ls123 or -p551, or a bare one that follows the version, as in -2 or _8.
func (s shape) isRevision(i int) bool {
	word := s.words[i]
	if word == "-" || word == "_" {
		// A year there names an edition, and a dotted number another product's version.
		return i == s.end && !isYear(s.numbers[i]) && s.endOfRun(i) == i+1
	}
	return slices.Contains([]string{"r", "ls", "p"}, lastWord(word)) &&
		s.endOfRun(i) == i+1
}

// isBaseRelease reports a number of alpine3.19 or debian-12. Their images move on to the next release within a version.
func (s shape) isBaseRelease(i int) bool {
	for i > s.end && s.words[i] == "." {
		i--
	}
	name := lastWord(strings.TrimSuffix(s.words[i], "-"))
	return name == "alpine" || name == "debian"
}

// isInDate reports a build date, or the time or the count that follows one.
func (s shape) isInDate(i int) bool {
	for ; i >= s.start; i-- {
		if s.startsDate(i) {
			return true
		}
		if !slices.Contains([]string{".", "-", "_", "T"}, s.words[i]) {
			break
		}
	}
	return false
}

// startsDate reports 20240131 with or without a time, 240131, or the year of 2024-01-31.
func (s shape) startsDate(i int) bool {
	number := s.numbers[i]
	switch {
	// Inside a version of three numbers, or as the start of one, a date says nothing of what follows.
	case i < s.end && s.end-s.start > 1:
		return false
	case isYear(number):
		return i+2 < len(s.numbers) && len(s.words[i+1]) == 1 && s.words[i+1] == s.words[i+2] &&
			isMonthAndDay(s.numbers[i+1]+s.numbers[i+2])
	case len(number) == len("YYMMDD"):
		return isMonthAndDay(number[2:])
	}
	return len(number) >= len("YYYYMMDD") && isYear(number[:4]) && isMonthAndDay(number[4:8])
}

func isYear(number string) bool { return len(number) == len("2000") && strings.HasPrefix(number, "20") }

func isMonthAndDay(digits string) bool {
	return len(digits) == len("MMDD") && digits[:2] >= "01" && digits[:2] <= "12" &&
		digits[2:] >= "01" && digits[2:] <= "31"
}

// lastWord is what follows the last separator, in lower case.
func lastWord(text string) string {
	return strings.ToLower(text[strings.LastIndexFunc(text, isSeparator)+1:])
}

// text writes * for each number that may move, beyond the version's first fixedParts. One that looks
// like a date or a hash is **, so that 2024.1.1 and 1.2.20240101 never follow 1.2.3.
func (s shape) text(fixedParts int) string {
	var text strings.Builder
	for i, number := range s.numbers {
		text.WriteString(s.words[i])
		switch {
		case i < min(s.start+fixedParts, s.end), i >= s.end && !s.mayMove[i]:
			text.WriteString(number)
		case s.isDateLike(i):
			text.WriteString("**")
		default:
			text.WriteString("*")
		}
	}
	return text.String() + s.words[len(s.numbers)]
}

func (s shape) isDateLike(i int) bool {
	return i == s.start && isYear(s.numbers[i]) || len(s.numbers[i]) >= len("YYMMDD")
}

// core is major, minor and patch, or as many parts as the version has.
func (s shape) core() []string { return s.numbers[s.start:s.end] }

// fullVersionParts is how many a version has once it names one release.
const fullVersionParts = 3

// IsFullVersion reports a tag such as v2.1.20 or 7.2.4-alpine, which should name one build for good.
func IsFullVersion(tag string) bool {
	s, err := shapeOf(tag)
	return err == nil && len(s.core()) >= fullVersionParts
}
