package manifest

import (
	"slices"
	"strings"
)

// MayBeCredential reports whether text names or looks like a credential. Such
// text is not shown, also outside a Secret.
func MayBeCredential(text string) bool {
	text = strings.ToLower(text)
	_, afterScheme, isURL := strings.Cut(text, "://")
	return isURL && strings.Contains(afterScheme, "@") ||
		slices.ContainsFunc([]string{"pass", "pwd", "secret", "token", "credential", "auth", "key", "dsn"},
			func(word string) bool { return strings.Contains(text, word) })
}
