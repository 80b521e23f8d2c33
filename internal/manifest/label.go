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

const (
	lowerAlphanumerics = "abcdefghijklmnopqrstuvwxyz0123456789"
	upperLetters       = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// LabelValueFault says why the API server refuses a label's value, or is empty. It does not quote the value.
func LabelValueFault(value string) string {
	const punctuation = "-_."
	switch {
	case strings.Trim(value, lowerAlphanumerics+upperLetters+punctuation) != "":
		return "holds a character other than letters, digits, dashes, underscores and dots"
	case len(value) > maxLabelLength:
		return fmt.Sprintf("is longer than %d characters", maxLabelLength)
	case strings.Trim(value, punctuation) != value:
		return "does not start and end with a letter or digit"
	}
	return ""
}

// LabelKeyFault is LabelValueFault for a key, which is a name with an optional prefix and slash.
func LabelKeyFault(key string) string {
	prefix, name, hasPrefix := strings.Cut(key, "/")
	if !hasPrefix {
		name = key
	}
	switch {
	case hasPrefix && !isSubdomain(prefix):
		return "has a prefix that is no lower-case DNS name"
	case name == "":
		return "has no name"
	}
	return LabelValueFault(name)
}

func isSubdomain(text string) bool {
	for label := range strings.SplitSeq(text, ".") {
		if !isDNSLabel(label) {
			return false
		}
	}
	return len(text) <= maxPrefixLength
}

// isDNSLabel leaves length aside.
func isDNSLabel(text string) bool {
	return text != "" && strings.Trim(text, lowerAlphanumerics+"-") == "" && strings.Trim(text, "-") == text
}
