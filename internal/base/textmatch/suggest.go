package textmatch

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestTypo keeps the comparison quick whatever was written.
const longestTypo = 64

// Nearest ends a message about an unknown word with the nearest valid one, or with all of them.
func Nearest(word string, valid []string) string {
	if best := Closest(word, valid); best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "use one of " + strings.Join(valid, ", ")
}

// Closest returns the valid word that this one may be a slip for, or "".
func Closest(word string, valid []string) string {
	word = strings.ToLower(word[:min(len(word), longestTypo)])
	best, bestDistance := "", max(2, len(word)/3)+1
	for _, candidate := range valid {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(word, lower)
		if len(word) > 2 && (strings.Contains(lower, word) || strings.Contains(word, lower)) {
			distance = min(distance, 2)
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}
