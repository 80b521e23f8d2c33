// Package guess tells images from other text by their shape, and by what they
// are called. It knows nothing of objects or policies.
package guess

import (
	"slices"
	"strings"
	"unicode"
)

// role is the piece of an image that a name announces.
type role int

const (
	noRole role = iota
	registryRole
	repositoryRole
	imageRole
	tagRole
	digestRole
	pullPolicyRole
)

// meaning is what the name of a key, variable or flag says of its value.
type meaning struct {
	role role
	// stem is the same for the names of one image's pieces, as proxy is for proxyImage and PROXY_TAG.
	stem string
	// word is the one that gave the role.
	word string
	// words holds those of the name and of its parent.
	words []string
}

var (
	imageWords = []string{"image", "images", "img"}
	// fillerWords say nothing at the end of a name.
	fillerWords = []string{"name", "ref", "reference", "url", "uri", "path", "override"}
	// A value under one of these is a rule about images.
	ruleWords = []string{
		"allow", "allowed", "allowlist", "whitelist", "trusted", "deny", "denied", "denylist", "blacklist", "blocked",
		"exclude", "excluded", "ignore", "ignored", "skip", "skipping", "insecure", "pattern", "patterns", "regex", "match",
	}
	// A name that ends in one of these holds a login.
	loginWords = []string{"password", "token", "secret", "auth", "credential", "credentials", "creds", "user", "username"}
	// A repository or a registry of one of these holds no images.
	otherStores = []string{"chart", "charts", "helm", "git", "npm", "maven", "pypi", "schema"}
	// A name that ends in one of these holds what is pushed, or what only looks like a reference.
	unpulledWords = []string{"output", "outputs", "destination", "label", "labels", "annotation", "annotations", "selector", "taint", "taints"}
	outputWords   = []string{"output", "destination", "dest", "push"}
)

// splitWords cuts a name at punctuation and before capitals, into lower case.
func splitWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		isWordRune := unicode.IsLetter(r) || unicode.IsDigit(r)
		if !isWordRune || unicode.IsUpper(r) && !unicode.IsUpper(previous) {
			spaced.WriteByte(' ')
		}
		if isWordRune {
			spaced.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return strings.Fields(spaced.String())
}

func trimWords(words, trailing []string) []string {
	for len(words) > 0 && slices.Contains(trailing, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return words
}

func roleOfWord(word string) role {
	switch word {
	case "registry", "hub", "prefix":
		return registryRole
	case "repository", "repo":
		return repositoryRole
	case "images", "img":
		return imageRole
	case "tag", "version":
		return tagRole
	case "digest", "sha":
		return digestRole
	case "policy":
		return pullPolicyRole
	}
	if endsInImage(word) {
		return imageRole
	}
	return noRole
}

// readName takes the name of a value, and that of the map or list around it.
func readName(name, parent string) meaning {
	own, outer := splitWords(name), splitWords(parent)
	m := meaning{words: slices.Concat(outer, own)}
	rest := trimWords(own, fillerWords)
	if len(rest) == 0 {
		if IsImageName(parent) {
			m.role = imageRole
		}
		return m
	}
	m.word = rest[len(rest)-1]
	m.role = roleOfWord(m.word)
	m.stem = strings.Join(trimWords(rest[:len(rest)-1], []string{"image", "img", "docker", "container", "pull"}), " ")
	switch {
	case m.word == "prefix" && !m.has("image", "registry", "repository"), m.word == "policy" && !m.has("pull"):
		m.role = noRole
	case m.role == noRole && PlainlyNamesImage(name):
		m.role = imageRole
		m.stem = strings.Join(rest, " ")
		m.word = "image"
	// Each key of a map of images names one.
	case m.role == noRole && len(outer) > 0 && outer[len(outer)-1] == "images":
		m.role = imageRole
		m.stem = strings.Join(rest, " ")
	}
	return m
}

func (m meaning) has(words ...string) bool {
	return slices.ContainsFunc(m.words, func(word string) bool { return slices.Contains(words, word) })
}

func (m meaning) saysImage() bool { return m.role == imageRole || m.has(imageWords...) }

// isForeign reports a name whose value is not pulled, however much it looks like an image.
func (m meaning) isForeign() bool {
	subject := m.word
	if at := slices.Index(m.words, m.word); at > 0 && (m.role == registryRole || m.role == repositoryRole) {
		subject = m.words[at-1]
	}
	return m.has(ruleWords...) || slices.Contains(loginWords, m.word) || slices.Contains(otherStores, subject)
}

// isGeneral reports a name that is about no image in particular.
func (m meaning) isGeneral() bool {
	return m.stem == "" || m.stem == "global" || m.stem == "default" || m.stem == "system default"
}

// IsImageName reports a name such as image, sidecarImages or IMAGE_REF.
func IsImageName(name string) bool {
	words := trimWords(splitWords(name), fillerWords)
	return len(words) > 0 && roleOfWord(words[len(words)-1]) == imageRole
}

// IsNeverPulled reports a name such as --destination, outputImage or podLabels.
func IsNeverPulled(name string) bool {
	words := trimWords(splitWords(name), fillerWords)
	if len(words) > 0 && slices.Contains(unpulledWords, words[len(words)-1]) {
		return true
	}
	return len(words) > 1 && slices.Contains(outputWords, words[0]) && slices.Contains(imageWords, words[1])
}

// IsBuildInput reports a name such as BUILDER_IMAGE or baseImage, or that of a Tekton bundle.
func IsBuildInput(name string) bool {
	return name == "bundle" || IsImageName(name) && readName(name, "").has("builder", "base")
}

// IsInjected reports an annotation that tells an injector which sidecar to add.
func IsInjected(name string) bool {
	_, key, _ := strings.Cut(name, "/")
	return readName(key, "").has("proxy", "sidecar", "agent", "init", "debug")
}

func endsInImage(name string) bool {
	const suffix = "image"
	return len(name) >= len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix)
}

// PlainlyNamesImage reports a name whose value is an image even without a host.
func PlainlyNamesImage(name string) bool {
	return endsInImage(name) || strings.HasPrefix(name, "RELATED_IMAGE_")
}
