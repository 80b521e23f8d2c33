package imageref

import "strings"

// Patterns is the value of a match.
type Patterns []Pattern

// Written spells the patterns as their author did.
func (all Patterns) Written() string {
	written := make([]string, len(all))
	for i, pattern := range all {
		written[i] = pattern.Written
	}
	return strings.Join(written, ", ")
}

// Repositories is that of each pattern.
func (all Patterns) Repositories() (globs []string) {
	for _, pattern := range all {
		globs = append(globs, pattern.Repositories()...)
	}
	return globs
}

// WhyNeverMatches is that of the first pattern which has one.
func (all Patterns) WhyNeverMatches() string {
	for _, pattern := range all {
		if flaw := pattern.WhyNeverMatches(); flaw != "" {
			return "the pattern " + flaw
		}
	}
	return ""
}
