package imageref

import (
	"regexp"
	"strings"
	"sync"
)

// The kubelet's own parser takes a tenth of a small run to start. So only the tests link it, to check these rules.

const (
	maxTagLength  = 128
	maxPathLength = 255
)

var (
	hostForm = sync.OnceValue(func() *regexp.Regexp {
		const label = `[a-zA-Z0-9]+(-+[a-zA-Z0-9]+)*`
		return regexp.MustCompile(`^(` + label + `(\.` + label + `)*|\[[a-fA-F0-9:]+\])(:[0-9]+)?$`)
	})
	pathForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[a-z0-9]+(([./_]|__|-+)[a-z0-9]+)*$`)
	})
)

// IsValid reports whether the kubelet accepts text.
func IsValid(text string) bool {
	// That would be the id of an image.
	if len(text) == 64 && strings.Trim(text, "0123456789abcdef") == "" {
		return false
	}
	name, sum, hasDigest := strings.Cut(text, "@")
	if hasDigest && !IsDigest(sum) {
		return false
	}
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		if !IsTag(name[colon+1:]) {
			return false
		}
		name = name[:colon]
	}
	host, path, hasSlash := strings.Cut(name, "/")
	isOnDockerHub := host == "docker.io" || host == "index.docker.io"
	switch looksLikeHost := host == "localhost" || strings.ContainsAny(host, ".:") || host != strings.ToLower(host); {
	case !hasSlash:
		path = "library/" + name
	case !looksLikeHost || !hostForm().MatchString(host):
		path = name
	case isOnDockerHub && !strings.Contains(path, "/"):
		path = "library/" + path
	}
	return len(path) <= maxPathLength && pathForm().MatchString(path)
}

// IsTag reports whether text can be a tag.
func IsTag(text string) bool {
	isForeign := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_.-", r)
	}
	return text != "" && len(text) <= maxTagLength && text[0] != '.' && text[0] != '-' &&
		!strings.ContainsFunc(text, isForeign)
}
