package guess

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// imageAt judges setting i.
func (r *reading) imageAt(i int) (Image, bool) {
	image := Image{Form: Repository, Head: i, Rest: None, Tag: None, Digest: None, PullPolicy: None}
	if r.names[i].role != noRole {
		image.Tag = r.beside(i, tagRole)
		image.Digest = r.beside(i, digestRole)
		image.PullPolicy = r.beside(i, pullPolicyRole)
	}
	text := r.Text(i)
	host := hostOf(text)
	switch ref := imageref.Parse(text); {
	case r.isAboutSource && !r.names[i].saysImage():
		return image, false
	// Under a name such as image, redis:7 is no host and port.
	case host != "" && (strings.Contains(text, "/") || r.names[i].role != imageRole):
		return r.withHost(image, host)
	case ref.Tag != "" || ref.Digest != "":
		image.Form = Whole
		return image, !r.hasHead(i) && r.hintsAtImage(i) && looksLikeImage(text, true)
	}
	return image, !r.hasHead(i) && r.isHubRepository(image)
}

func (r *reading) hintsAtImage(i int) bool {
	name := r.names[i]
	return name.role == imageRole || strings.Contains(r.Text(i), "/") && name.saysImage() && name.role <= repositoryRole
}

// withHost judges a value that starts with a host, and has no tag.
func (r *reading) withHost(image Image, host string) (Image, bool) {
	name, text := r.names[image.Head], r.Text(image.Head)
	image.Rest = r.restOf(image.Head)
	isURL := name.has("url", "uri")
	hasPath := strings.Contains(text, "/")
	isOnlyHubUser := host == imageref.DockerHub && strings.Count(text, "/") == 1 && image.Tag == None
	isPrefix := name.role == registryRole || !hasPath || name.role == repositoryRole && (isURL || isOnlyHubUser)
	if isPrefix && image.Rest == None {
		image.Form = Prefix
	}
	isNamed := name.role == registryRole || name.saysImage() || image.Tag != None
	switch {
	case name.role > imageRole || isSourceHost(host):
		return image, false
	// Of a name in three pieces, the first two are no repository.
	case image.Rest != None && r.restOf(image.Rest) != None:
		image.Form = Prefix
		image.Rest = None
		return image, true
	case image.Rest != None:
		return image, isRegistry(host) || isNamed
	case !hasPath:
		return image, r.isImageHost(name, host)
	// Config lists repositories to compare with, as Falco's rules do.
	case name.role == noRole && !name.saysImage() && r.isEmbedded:
		return image, false
	}
	return image, isRegistry(host) || name.role != noRole && !isURL && isNamed
}

// isImageHost judges a host alone, which is as likely to be logged in to, or compared with.
func (r *reading) isImageHost(name meaning, host string) bool {
	if name.role != registryRole {
		return name.role == repositoryRole && name.saysImage() && isRegistry(host)
	}
	isOfWholeObject := name.stem == "" && (r.Parent == "spec" || r.Parent == "global")
	if isRegistry(host) {
		return name.saysImage() || name.has("container") || isOfWholeObject
	}
	return name.saysImage() && !name.has("url", "uri")
}

func isSourceHost(host string) bool {
	return slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org"}, host) || strings.HasPrefix(host, "git.")
}

// otherImageWords belong to pictures, and to the images of disks and machines.
var otherImageWords = []string{
	"logo", "icon", "background", "banner", "avatar", "static", "assets", "img", "images",
	"os", "vm", "boot", "disk", "machine", "node", "source", "initialize", "cloud", "family",
}

// isHubRepository judges a value with neither host nor tag, which only its neighbours can tell from a word.
func (r *reading) isHubRepository(image Image) bool {
	name, text := r.names[image.Head], r.Text(image.Head)
	user, _, hasUser := strings.Cut(text, "/")
	if strings.Count(text, "/") > 1 || imageref.HasHost(text) || !looksLikeHubName(text) || isFile(text) || !imageref.IsRepository(text) {
		return false
	}
	hasVersion := r.Text(image.Tag) != "" || imageref.IsDigest(r.Text(image.Digest))
	hasTag := r.Text(image.Tag) != "" && r.names[image.Tag].word == "tag"
	switch {
	case name.role == repositoryRole:
		return name.saysImage() && (hasUser || hasVersion) || name.word == "repository" && hasUser && hasTag
	case name.role != imageRole:
		return false
	case IsContainerList(r.Parent), r.Parent == "container":
		return text != "auto"
	case !hasUser:
		return (hasTag || image.PullPolicy != None) && r.beside(image.Head, registryRole) == None && text != "auto"
	}
	subject := cmp.Or(name.stem[strings.LastIndexByte(name.stem, ' ')+1:], r.Parent)
	isOther := user == "image" || readName(user, subject).has(otherImageWords...)
	return hasVersion || image.PullPolicy != None || name.word == "image" && !isOther && !name.has("path", "url", "uri")
}

// IsContainerList reports a key such as initContainers or sidecars.
func IsContainerList(key string) bool {
	return strings.HasSuffix(key, "ontainers") || strings.HasSuffix(key, "idecars")
}
