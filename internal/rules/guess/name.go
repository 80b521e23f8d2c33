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

func lastOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

func containsAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

func roleOfWord(word string) role {
	switch word {
	case "registry", "hub", "prefix", "base":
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
	// RELATED_IMAGE_BASE and images.base each name one image.
	if m.word == "base" && (PlainlyNamesImage(name) || lastOf(outer) == "images" || len(rest) < len(own)) {
		m.role = noRole
	}
	m.stem = strings.Join(trimWords(rest[:len(rest)-1], []string{"image", "img", "docker", "container", "pull"}), " ")
	switch {
	case m.word == "prefix" && !m.has("image", "registry", "repository"), m.word == "policy" && !m.has("pull"):
		m.role = noRole
	case m.role == noRole && PlainlyNamesImage(name):
		m.role = imageRole
		m.stem = strings.Join(rest, " ")
		m.word = "image"
	// Each key of a map of images names one.
	case m.role == noRole && lastOf(outer) == "images":
		m.role = imageRole
		m.stem = strings.Join(rest, " ")
	}
	return m
}

func (m meaning) has(words ...string) bool { return containsAny(m.words, words) }

func (m meaning) saysImage() bool { return m.role == imageRole || m.has(imageWords...) }

// isHostOfImages reports a setting such as JOB_IMAGE_HOST. Pictures have hosts too, so its value must tell.
func (m meaning) isHostOfImages(value string) bool {
	if m.role != noRole || !slices.Contains([]string{"host", "domain", "server"}, m.word) || !m.saysImage() {
		return false
	}
	host := hostOf(value)
	return host != "" && (hasRegistryInPath(value) || resemblesRegistry(host) && !servesPictures(host))
}

// isGeneral reports a name that is about no image in particular.
func (m meaning) isGeneral() bool {
	return m.stem == "" || m.stem == "global" || m.stem == "default" || m.stem == "system default"
}

// IsImageName reports a name such as image, sidecarImages or IMAGE_REF.
func IsImageName(name string) bool {
	return roleOfWord(lastOf(trimWords(splitWords(name), fillerWords))) == imageRole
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

// relatedImage starts the variables in which an operator's bundle lists its images.
const relatedImage = "RELATED_IMAGE_"

// PlainlyNamesImage reports a name whose value is an image even without a host.
func PlainlyNamesImage(name string) bool {
	return endsInImage(name) || strings.HasPrefix(name, relatedImage)
}

// NameBeside spells the name of another piece as the name of a digest is spelt: X_DIGEST gives X_TAG.
func NameBeside(digestName, word string) string {
	return strings.NewReplacer("DIGEST", strings.ToUpper(word), "Digest", strings.ToUpper(word[:1])+word[1:], "digest",
		word).Replace(digestName)
}
