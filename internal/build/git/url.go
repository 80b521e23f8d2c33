package git

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// checkArgument fails for a URL that git or ssh might take for an option, or
// that might climb out of the folder that an insteadOf of the user's leads to.
func checkArgument(address string) error {
	unescaped, _ := url.PathUnescape(address)
	if !strings.Contains(address, ":") ||
		regexp.MustCompile(`[\s[:cntrl:]\\]|(^|//|@)\[?-`).MatchString(address) ||
		regexp.MustCompile(`[/:]\.\.(/|$)`).MatchString(address+"/"+unescaped) {
		return errNoServer
	}
	return nil
}

var errNoServer = errors.New("that is no https, http, ssh or git URL, and a manifest may name no other")

// namesServer is false for a path, and for a URL that has git start a helper program.
func namesServer(address string) bool {
	const (
		withScheme = `(?i:https?|ssh|git)://[^/]`
		shortSSH   = `([^/:@]+@)?\w[\w.-]+:([^:/-]|/[^/])`
	)
	return regexp.MustCompile(`^(` + withScheme + `|` + shortSSH + `)`).MatchString(address)
}

// identity is the same for all spellings of one repository's URL.
func identity(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	scheme, rest, hasScheme := strings.Cut(url, "://")
	if !hasScheme {
		// This is Git's short form for SSH, or a path.
		rest = strings.Replace(scheme, ":", "/", 1)
	}
	host, path, _ := strings.Cut(rest, "/")
	host = host[strings.LastIndex(host, "@")+1:]
	host, _, _ = strings.Cut(host, ":")
	// Some hosts serve SSH under another name.
	for _, prefix := range []string{"www.", "ssh.", "altssh."} {
		host = strings.TrimPrefix(host, prefix)
	}
	segments := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	// Azure DevOps and Bitbucket Server add these to the path under only one of SSH and HTTPS.
	if len(segments) > 2 && (segments[0] == "v3" || segments[0] == "scm") {
		segments = segments[1:]
	}
	segments = slices.DeleteFunc(segments, func(segment string) bool { return segment == "_git" || segment == ".git" })
	return host + "/" + strings.TrimSuffix(strings.Join(segments, "/"), ".git")
}
