// Package textmatch matches text against what users write: globs, regular expressions, and words with typos.
package textmatch

import (
	"slices"
	"strings"
)

// maxAlternatives bounds the spelling out of braces, which multiply.
const maxAlternatives = 1024

// GlobAlternatives spells out each {a,b} of a glob, from the left. Past the bound,
// later braces stay, so the alternatives always match what the glob does.
func GlobAlternatives(glob string) []string {
	alternatives := []string{glob}
	for strings.Contains(glob, "{") {
		var next []string
		for _, alternative := range alternatives {
			next = append(next, expandFirst(alternative)...)
		}
		if len(next) > maxAlternatives || slices.Equal(next, alternatives) {
			break
		}
		alternatives = next
	}
	return alternatives
}

// expandFirst spells out the first pair of braces, if there is one.
func expandFirst(glob string) []string {
	var choices []string
	var open, choiceStart, depth int
	for at := 0; at < len(glob); at += tokenLength(glob[at:]) {
		switch c := glob[at]; {
		case c == '{' && depth == 0:
			open, choiceStart, depth = at, at+1, 1
		case c == '{':
			depth++
		case c == '}' && depth > 1:
			depth--
		case c == ',' && depth == 1:
			choices = append(choices, glob[choiceStart:at])
			choiceStart = at + 1
		case c == '}' && depth == 1:
			choices = append(choices, glob[choiceStart:at])
			for i := range choices {
				choices[i] = glob[:open] + choices[i] + glob[at+1:]
			}
			return choices
		}
	}
	return []string{glob}
}

// tokenLength measures the escape, the class in brackets or the byte that glob starts with.
func tokenLength(glob string) int {
	switch glob[0] {
	case '\\':
		return min(2, len(glob))
	case '[':
		return max(strings.IndexByte(glob, ']')+1, 1)
	}
	return 1
}

func isWildcard(c byte) bool { return c == '*' || c == '?' || c == '[' || c == '{' }

// GlobPrefix returns the literal text before the first wildcard, and whether that is all of the glob.
func GlobPrefix(glob string) (literal string, isWhole bool) {
	var text strings.Builder
	for at := 0; at < len(glob); at++ {
		if isWildcard(glob[at]) {
			return text.String(), false
		}
		at += tokenLength(glob[at:]) - 1
		text.WriteByte(glob[at])
	}
	return text.String(), true
}

// GlobSample returns the glob with a digit for each wildcard, and the first choice
// of any braces. A digit fits anywhere in a name, so if the sample is no valid
// name, the fault lies in the literal text.
func GlobSample(glob string) string {
	for first := expandFirst(glob)[0]; first != glob; first = expandFirst(glob)[0] {
		glob = first
	}
	var text strings.Builder
	for at := 0; at < len(glob); {
		size := tokenLength(glob[at:])
		if isWildcard(glob[at]) {
			text.WriteByte('0')
		} else {
			text.WriteByte(glob[at+size-1])
		}
		at += size
	}
	return text.String()
}
