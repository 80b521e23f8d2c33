// Package anchored compiles a user's regular expression so that it must match all of a value.
package anchored

import "regexp"

// Compile fails if text is no expression by itself, so that a stray parenthesis cannot pair with the wrapper's.
func Compile(text string) (*regexp.Regexp, error) {
	if _, err := regexp.Compile(text); err != nil {
		return nil, err
	}
	return regexp.Compile(`^(?:` + text + `)$`)
}
