package guess

import (
	"path"
	"slices"
	"strings"
)

var (
	// A name with one of these holds a secret, unless it ends as TOKEN_REFRESHER_IMAGE does.
	passwordWords = []string{
		"password", "passwords", "passwd", "pwd", "passphrase", "token", "tokens", "login", "logins", "credential",
		"credentials",
	}
	// So does a name that ends in one of these.
	secretEndings = []string{"secret", "key", "apikey", "pass", "creds", "username", "dsn"}
	// These end the names of logins, labels and quantities, and also those of
	// services, which come from a known registry.
	ambiguousEndings = []string{"auth", "user", "secrets", "keys", "tags", "limit", "limits", "quota"}
	// A name that ends in one of these holds prose.
	proseEndings = []string{"description", "example", "examples", "md"}
	// A value under one of these is compared with images, and is not pulled.
	exclusionWords = []string{
		"exclude", "excludes", "excluded", "exclusion", "exclusions", "except", "exempt", "ignore", "ignored", "skip",
		"skipped", "skipping",
		"allow", "allowed", "allowlist", "whitelist", "deny", "denied", "denylist", "blacklist", "blocked", "blocklist",
		"banned", "forbidden",
	}
	// So is one without a tag under one of these.
	patternWords = []string{"trusted", "insecure", "pattern", "patterns", "regex", "match"}
	// A repository or a registry of one of these holds no images.
	otherStores = []string{"chart", "charts", "helm", "git", "npm", "maven", "pypi", "schema"}
	// Nor does one of these, unless more than its name says so.
	likelyOtherStores = []string{"github", "package", "service", "model", "backup", "restic", "kopia"}
	// A name that ends in one of these holds what is pushed, or what only looks like a reference.
	unpulledEndings = []string{
		"output", "outputs", "destination", "label", "labels", "annotation", "annotations", "selector", "taint",
		"taints",
	}
	outputWords = []string{"output", "destination", "dest", "push"}
	// A redirect leads from a name with one of the first words to a name with one of the second.
	redirectSources = []string{"source", "src", "from", "origin", "original", "old", "upstream", "prefix", "match"}
	redirectTargets = []string{
		"to", "target", "dest", "dst", "destination", "mirror", "mirrors", "replace", "replacement", "location",
	}
	redirectWords = []string{
		"mirror", "mirrors", "redirect", "redirects", "rewrite", "rewrites", "remap", "replacements",
	}
	// An image after one of these, in a command, may be where a tool writes to.
	writingVerbs  = []string{"copy", "cp", "sync", "push", "tag", "build"}
	registryTools = []string{
		"docker", "podman", "buildah", "nerdctl", "skopeo", "crane", "gcrane", "regctl", "oras", "imgpkg",
	}
	// The name of a file of one of these types says nothing of the values inside it.
	configTypes = []string{
		".yaml", ".yml", ".json", ".toml", ".xml", ".conf", ".cfg", ".ini", ".properties", ".tpl", ".sh", ".py",
		".groovy",
	}
)

// IsNeverPulled reports a name such as --destination, outputImage or podLabels.
func IsNeverPulled(name string) bool {
	words := trimWords(splitWords(name), fillerWords)
	isOutputImage := len(words) > 1 && slices.Contains(outputWords, words[0]) && slices.Contains(imageWords, words[1])
	return isOutputImage || slices.Contains(unpulledEndings, lastOf(words))
}

// rulesOut reports a name whose value is no image to pull, however much it looks like one. It may be a secret.
func rulesOut(name, value string) bool {
	if strings.HasPrefix(name, relatedImage) || slices.Contains(configTypes, path.Ext(name)) {
		return false
	}
	words := trimWords(splitWords(name), fillerWords)
	switch last := lastOf(words); {
	case IsNeverPulled(name), containsAny(words, exclusionWords), slices.Contains(proseEndings, last):
		return true
	case slices.Contains(ambiguousEndings, last):
		return !isRegistry(hostOf(repositoryOf(value)))
	case roleOfWord(last) == imageRole, roleOfWord(last) == repositoryRole:
		return false
	default:
		return containsAny(words, passwordWords) || slices.Contains(secretEndings, last)
	}
}

// rulesOutAllBelow reports a key such as exclude or allowedImages.
// ipAllowlist may be a component with an image of its own.
func rulesOutAllBelow(key string) bool {
	words := splitWords(key)
	isOther := func(word string) bool {
		isOfImages := roleOfWord(word) != noRole ||
			slices.Contains([]string{"registries", "repositories", "containers", "list"}, word)
		return !isOfImages && !slices.Contains(exclusionWords, word)
	}
	return containsAny(words, exclusionWords) && !slices.ContainsFunc(words, isOther)
}

// RulesOut reports whether the names of a setting and of what is around it say that it is no image to pull.
func (b *Block) RulesOut(setting int) bool {
	name, value := b.Settings[setting].Name, b.Settings[setting].Value
	for outer := b; outer != nil; outer = outer.Outer {
		if rulesOutAllBelow(outer.Parent) {
			return true
		}
	}
	switch own := splitWords(name); {
	case name == "":
		return rulesOut(b.Parent, value) || slices.Contains(redirectWords, lastOf(splitWords(b.Parent)))
	// Each key of a map of images names a component, which may well be called login.
	case lastOf(splitWords(b.Parent)) == "images":
		return containsAny(own, exclusionWords) || IsNeverPulled(name)
	case rulesOut(name, value):
		return true
	case IsImageName(name):
		return false
	default:
		return slices.Contains(passwordWords, lastOf(splitWords(b.Parent))) || b.isRedirect(redirectEnd(own))
	}
}

// redirectEnd returns the word of a name that may say which end of a redirect it is.
func redirectEnd(words []string) string {
	return lastOf(trimWords(words, []string{"registry", "repository"}))
}

// isRedirect reports either end of a redirect, given the redirectEnd of a name.
func (b *Block) isRedirect(word string) bool {
	isSource := slices.Contains(redirectSources, word)
	if !isSource && !slices.Contains(redirectTargets, word) {
		return false
	}
	otherEnd := redirectSources
	if isSource {
		otherEnd = redirectTargets
	}
	return containsAny(splitWords(b.Parent), redirectWords) ||
		slices.ContainsFunc(b.Settings, func(other Setting) bool {
			return slices.Contains(otherEnd, redirectEnd(splitWords(other.Name)))
		})
}

// isForeign reports a name under which a value without a tag is a pattern, or the address of another kind of store.
func (m meaning) isForeign() bool {
	return m.has(patternWords...) || m.has(exclusionWords...) || slices.Contains(otherStores, m.subject())
}

// subject is what a registry or a repository is of.
func (m meaning) subject() string {
	if at := slices.Index(m.words, m.word); at > 0 && (m.role == registryRole || m.role == repositoryRole) {
		return m.words[at-1]
	}
	return m.word
}

// followsWritingVerb reports the text before an operand of a command such as skopeo copy or docker push.
func followsWritingVerb(before string) bool {
	// A bound keeps a long line linear.
	const reach = 512
	before = strings.ReplaceAll(before[max(len(before)-reach, 0):], "\\\n", " ")
	words := strings.Fields(before[strings.LastIndexAny(before, "\n;&|")+1:])
	return containsAny(words, registryTools) && containsAny(words, writingVerbs)
}

// isOperandOfWritingVerb reports an argument after a verb such as copy, in a command that is a list.
func (b *Block) isOperandOfWritingVerb(setting int) bool {
	const leadingArguments = 4
	isVerb := func(s Setting) bool { return s.Name == "" && slices.Contains(writingVerbs, s.Value) }
	return !IsImageName(b.Settings[setting].Name) &&
		slices.ContainsFunc(b.Settings[:min(setting, leadingArguments)], isVerb)
}
