package manifest

import (
	"fmt"
	"strings"
)

// The API server's limits on a label.
const (
	maxLabelLength  = 63
	maxPrefixLength = 253
)

func isLowerAlphanumeric(r rune) bool { return r >= 'a' && r <= 'z' || r >= '0' && r <= '9' }

func isLabelPunctuation(r rune) bool { return r == '-' || r == '_' || r == '.' }

func isNotInLabel(r rune) bool {
	return !isLowerAlphanumeric(r) && (r < 'A' || r > 'Z') && !isLabelPunctuation(r)
}

// LabelValueFault says why the API server refuses a label's value, or is empty. It does not quote the value.
func LabelValueFault(value string) string {
	switch {
	case strings.ContainsFunc(value, isNotInLabel):
		return "holds a character other than letters, digits, dashes, underscores and dots"
	case len(value) > maxLabelLength:
		return fmt.Sprintf("is longer than %d characters", maxLabelLength)
	case strings.TrimFunc(value, isLabelPunctuation) != value:
		return "does not start and end with a letter or digit"
	}
	return ""
}

// LabelKeyFault says why the API server refuses a label's key, or is empty.
func LabelKeyFault(key string) string {
	prefix, name, hasPrefix := strings.Cut(key, "/")
	if !hasPrefix {
		name = key
	}
	switch {
	case hasPrefix && !IsSubdomain(prefix):
		return "has a prefix that is no lower-case DNS name"
	case name == "":
		return "has no name"
	}
	return LabelValueFault(name)
}

// IsSubdomain reports whether text can name a Secret, an API group or a label's prefix.
func IsSubdomain(text string) bool {
	for label := range strings.SplitSeq(text, ".") {
		if !isDNSLabel(label) {
			return false
		}
	}
	return len(text) <= maxPrefixLength
}

// isDNSLabel leaves length aside.
func isDNSLabel(text string) bool {
	hasOther := strings.ContainsFunc(text, func(r rune) bool { return !isLowerAlphanumeric(r) && r != '-' })
	return text != "" && !hasOther && strings.Trim(text, "-") == text
}
