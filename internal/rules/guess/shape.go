package guess

import (
	"net/netip"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// Form is how much of an image a text holds.
type Form int

// The forms. All but the first allow a mirror at most.
const (
	Whole Form = iota
	// Repository has its tag elsewhere, or none.
	Repository
	// Prefix is the start of any number of repositories.
	Prefix
	// Digest stands alone.
	Digest
)

// looksLikeImage reports whether a word with a tag or a digest is an image.
func looksLikeImage(word string, isCalledImage bool) bool {
	ref := imageref.Parse(word)
	if ref.Tag == "" && ref.Digest == "" {
		return false
	}
	var plausible bool
	if imageref.HasHost(ref.Repository) {
		plausible = isCalledImage || looksLikeRegistryPath(ref)
	} else {
		plausible = isCalledImage && looksLikeHubName(ref.Repository)
	}
	return plausible && imageref.IsValid(word)
}

// looksLikeHubName tells a name without a host from a digest, host:port, and a ratio or a time.
func looksLikeHubName(repository string) bool {
	first, _, hasPath := strings.Cut(repository, "/")
	isOther := !hasPath && (first == "sha256" || first == "localhost" || strings.Contains(first, "."))
	return !isOther && strings.ContainsFunc(repository, unicode.IsLetter)
}

// looksLikeRegistryPath tells host/path:tag from labels, taints, files and networks.
func looksLikeRegistryPath(ref imageref.Ref) bool {
	host, rest := imageref.SplitHost(ref.Repository)
	switch {
	case slices.Contains([]string{"NoSchedule", "NoExecute", "PreferNoSchedule", "true", "false"}, ref.Tag):
		return false
	case strings.HasSuffix(rest, ".go"), strings.Trim(rest, "0123456789") == "", isOtherHost(host):
		return false
	}
	return looksLikeHost(host)
}

func looksLikeHost(host string) bool {
	name, _, hasPort := strings.Cut(host, ":")
	if strings.HasSuffix("."+name, ".kubernetes.io") {
		return false
	}
	_, addressErr := netip.ParseAddr(name)
	topLevel := name[strings.LastIndexByte(name, '.')+1:]
	return hasPort || addressErr == nil || name == "localhost" ||
		topLevel != name && len(topLevel) > 1 && strings.Trim(topLevel, "abcdefghijklmnopqrstuvwxyz") == ""
}

var (
	registryDomains = []string{
		"docker.io", "quay.io", "ghcr.io", "gcr.io", "nvcr.io", "cgr.dev", "icr.io", "ecr.aws", "azurecr.io", "ocir.io",
	}
	registryLabels = []string{
		"registry", "reg", "cr", "mcr", "docker", "harbor", "quay", "oci", "xpkg", "container-registry",
	}
	// These have a registry's look, and serve no images.
	otherRegistries = []string{
		"registry.npmjs.org", "registry.yarnpkg.com", "registry.npmmirror.com", "registry.terraform.io",
		"registry.opentofu.org",
	}
	fileTypes = []string{
		".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".html", ".json", ".yaml", ".yml",
		".iso", ".img", ".qcow2", ".raw", ".gz", ".tgz", ".xz", ".tar", ".zip", ".git",
	}
)

// isRegistry reports a host that needs no name beside it to be taken for a registry.
func isRegistry(host string) bool {
	first, _, hasDomain := strings.Cut(host, ".")
	if strings.Contains(host, ".svc") {
		return false
	}
	return slices.ContainsFunc(registryDomains,
		func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) }) ||
		hasDomain && slices.Contains(registryLabels, first) && !slices.Contains(otherRegistries, host) ||
		strings.HasSuffix(host, "docker.pkg.dev") || strings.Contains(host, ".dkr.ecr.")
}

// resemblesRegistry reports a host that is one if a name beside it says so.
func resemblesRegistry(host string) bool {
	signs := []string{
		"registry", "docker", "harbor", "artifactory", "jfrog", "nexus", "container", "image", "localhost", ":5000",
		"cr.",
	}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(host, sign) })
}

// servesPictures reports a host such as cdn.example.com or images.example.com.
func servesPictures(host string) bool {
	first, _, _ := strings.Cut(host, ".")
	return slices.Contains([]string{"cdn", "static", "assets", "media", "photos", "img", "image", "images"}, first)
}

// hasRegistryInPath reports a name that a mirror has moved, such as mirror.example/quay.io/acme.
func hasRegistryInPath(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "/"), isRegistry)
}

// isOtherHost reports a host of source code or of object storage.
func isOtherHost(host string) bool {
	first, _, _ := strings.Cut(host, ".")
	return slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "storage.googleapis.com"}, host) ||
		first == "git" || first == "s3"
}

// mayBeLabel reports a reference such as acme.com/team:payments, which is as likely a
// Kubernetes label or resource with its value.
func mayBeLabel(ref imageref.Ref) bool {
	host, rest := imageref.SplitHost(ref.Repository)
	_, topLevel, _ := strings.Cut(host, ".")
	isCompany := slices.Contains([]string{"com", "org", "net", "io", "sh", "ai", "dev", "k8s.io"}, topLevel)
	return isCompany && !isRegistry(host) && !resemblesRegistry(host) && !strings.Contains(rest, "/") &&
		ref.Digest == "" && !isVersionTag(ref.Tag)
}

// isVersionTag reports a tag that could be no port, count or word.
func isVersionTag(tag string) bool {
	numbers := strings.TrimPrefix(tag, "v")
	startsWithDigit := numbers != "" && unicode.IsDigit(rune(numbers[0]))
	return tag == imageref.Latest || startsWithDigit && (numbers != tag || strings.Contains(numbers, "."))
}

// baseImages are the official images that scripts and settings most often name.
var baseImages = []string{
	"alpine", "busybox", "debian", "ubuntu", "centos", "fedora", "amazonlinux", "golang", "python", "openjdk", "docker",
}

// mayBeOnHub guesses at a word without a host by its shape alone.
func mayBeOnHub(word string) bool {
	ref := imageref.Parse(word)
	if !isVersionTag(ref.Tag) && ref.Digest == "" || imageref.HasHost(ref.Repository) ||
		strings.Contains(ref.Repository, ".") {
		return false
	}
	isTelling := strings.Count(ref.Repository, "/") == 1 || ref.Digest != "" ||
		slices.Contains(baseImages, ref.Repository)
	return isTelling && looksLikeImage(word, true)
}

func repositoryOf(reference string) string { return imageref.Parse(reference).Repository }

func isFile(text string) bool { return slices.Contains(fileTypes, path.Ext(text)) }

// hostOf returns the host of a repository or a prefix, or "" if text is neither or has none.
func hostOf(text string) string {
	if !imageref.HasHost(text+"/a") || isFile(text) {
		return ""
	}
	host, _ := imageref.SplitHost(text + "/a")
	if !looksLikeHost(host) || !imageref.IsRepository(text+"/a") {
		return ""
	}
	return host
}

// Head returns how much of a reference is fixed, given its text up to the first
// parameter. It is a repository if only the tag is left open. length is 0 if nothing is.
func Head(fixed string) (length int, form Form) {
	repository := imageref.Parse(fixed).Repository
	isOpenPort := !strings.Contains(repository, "/") && !looksLikeHubName(repository)
	if repository != fixed && !isOpenPort && imageref.IsRepository(repository) {
		return len(repository), Repository
	}
	prefix := fixed[:max(strings.LastIndexByte(fixed, '/'), 0)]
	if hostOf(prefix) == "" {
		return 0, Prefix
	}
	return len(prefix), Prefix
}
