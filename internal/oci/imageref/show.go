package imageref

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// gaps matches what stands where a value belongs: a template's print of nil or
// of a number, or a parameter's name.
var gaps = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<no value>|%!s\((<nil>|(float64|int|int64)=[\d.e+]+)\)|<nil>|\b\d(\.\d+)?e\+\d\d\b|` +
		`\$\([\w.-]+\)|\$\{[\w.-]+\}|\{\{ ?[\w.-]+ ?\}\}`)
})

// CanShow reports whether text is a reference, or would be one with its gaps
// filled, as :cpu-latest would. Any other text may be a secret.
func CanShow(text string) bool {
	if IsValid(text) {
		return true
	}
	r := Parse(gaps().ReplaceAllString(strings.TrimSpace(text), "0"))
	segments := strings.Split(r.Repository, "/")
	for i := range segments {
		segments[i] = cmp.Or(segments[i], "a")
	}
	digits := strings.TrimPrefix(r.Digest, "sha256:")
	hasDigestShape := strings.Trim(digits, "0123456789abcdef") == "" && (digits != r.Digest || len(digits) < 2)
	return hasDigestShape && IsValid(strings.Join(segments, "/")+":"+cmp.Or(r.Tag, Latest))
}

// Show returns as much of text as is safe in a message. ok is false if that is nothing.
func Show(text string) (shown string, ok bool) {
	if CanShow(text) {
		return text, true
	}
	afterLogin := text[strings.LastIndexByte(text, '@')+1:]
	if HasLogin(text) && HasHost(afterLogin) && IsValid(afterLogin) {
		return "***@" + afterLogin, true
	}
	return "", false
}

// HasLogin reports user:password@ before a host, which Parse takes for repository:tag@digest.
func HasLogin(text string) bool {
	_, rest, found := strings.Cut(text, "@")
	if !found || IsDigest(rest) {
		return false
	}
	rest = gaps().ReplaceAllString(rest, "")
	return strings.ContainsAny(strings.TrimPrefix(rest, "sha256:"), "/.") ||
		strings.Contains(rest, ":") && !strings.Contains(rest, "sha")
}
