package textmatch

import "regexp"

// CompileWhole fails if text is no expression by itself, so that a stray parenthesis cannot pair with the wrapper's.
func CompileWhole(text string) (*regexp.Regexp, error) {
	if _, err := regexp.Compile(text); err != nil {
		return nil, err
	}
	return regexp.Compile(`^(?:` + text + `)$`)
}
