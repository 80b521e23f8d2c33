package imageref

import (
	// The digest parser knows only the algorithms that are linked in.
	_ "crypto/sha256"
	_ "crypto/sha512"
	"errors"
	"strconv"
	"strings"
	"unicode"

	"github.com/opencontainers/go-digest"
)

// Check returns nil if the kubelet accepts text. Otherwise the error completes
// the sentence `image "..."` with the likely cause.
func Check(text string) error {
	if IsValid(text) {
		return nil
	}
	return errors.New(likelyCause(text))
}

// IsDigest reports whether text is a whole digest, such as sha256: and 64 hex digits.
func IsDigest(text string) bool { return digest.Digest(text).Validate() == nil }

// IsRepository reports whether text is a valid reference with no tag or digest.
func IsRepository(text string) bool { return Parse(text).Repository == text && IsValid(text) }

// IsUnrendered reports whether text holds what a Go template prints for a value it lacks.
func IsUnrendered(text string) bool {
	if strings.Contains(text, "<no value>") || strings.Contains(text, "<nil>") {
		return true
	}
	for _, rest, found := strings.Cut(text, "%!"); found; _, rest, found = strings.Cut(rest, "%!") {
		if len(rest) > 1 && unicode.IsLetter(rune(rest[0])) && rest[1] == '(' {
			return true
		}
	}
	return false
}

func likelyCause(text string) string {
	r := Parse(text)
	host, path := SplitHost(r.Repository)
	_, port, _ := strings.Cut(host, ":")
	_, numberErr := strconv.ParseFloat(r.Tag, 64)
	switch {
	case strings.TrimSpace(text) == "":
		return "is empty; a chart value such as image is probably unset"
	case strings.Contains(text, "%!s(float64="), strings.Contains(text, "%!s(int"),
		numberErr == nil && strings.Contains(r.Tag, "e+"):
		return "has a tag that was read as a number; put the value in quotes, or use --set-string"
	case IsUnrendered(text):
		return "holds what a template prints for nil; a chart value such as image.tag is probably unset"
	case strings.Contains(text, "{{"), strings.Contains(text, "$"):
		return "holds a placeholder that nothing expands here; fill it in before this step"
	case strings.HasSuffix(text, "\n"):
		return "ends in a line break; write the block scalar with |- or >-"
	case strings.ContainsFunc(text, unicode.IsSpace):
		return "holds white space; remove it from the value"
	case strings.Contains(text, "://"):
		return "starts with a URL scheme; a reference has none"
	case HasLogin(text):
		return "holds a user and password; a reference has none, so use a pull secret"
	case path == "" || strings.HasSuffix(path, "/"):
		return "has no repository; a chart value such as image.repository is probably unset"
	case strings.HasPrefix(text, "/"):
		return "has an empty registry; a chart value such as image.registry is probably unset"
	case strings.Contains(text, "//"):
		return "has an empty path segment; a chart value is probably unset, or ends in a slash"
	case r.emptyTag:
		return "has an empty tag; a chart value such as image.tag is probably unset"
	case r.emptyDigest:
		return "has an empty digest; a chart value such as image.digest is probably unset"
	case r.Digest != "" && !IsDigest(r.Digest):
		return "has a malformed digest; it must be sha256: and 64 lower-case hex digits"
	case strings.Contains(path, ":"):
		return "has two tags, or a digest without @; the repository value probably holds a tag already"
	case !strings.HasPrefix(host, "[") && strings.Trim(port, "0123456789") != "", r.Tag != "" && !IsTag(r.Tag):
		return "has an invalid tag; a tag is up to 128 letters, digits, dots, dashes and underscores"
	case path != strings.ToLower(path):
		return "has upper-case letters in its repository; write it in lower case"
	}
	// The parser's own error may quote the text.
	return "is not a reference that the kubelet accepts"
}
