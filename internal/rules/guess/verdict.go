package guess

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// verdict says whether a value is an image.
type verdict int

const (
	no verdict = iota
	possible
	sure
)

func verdictOf(isSure, isPossible bool) verdict {
	switch {
	case isSure:
		return sure
	case isPossible:
		return possible
	}
	return no
}

// imageAt says whether setting i is an image, and where its other pieces are.
func (r *reading) imageAt(i int) (Image, verdict) {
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
		return image, no
	// Under a name such as image, redis:7 is no host and port.
	case host != "" && (strings.Contains(text, "/") || r.names[i].role != imageRole):
		return r.withHost(image, host)
	case r.hasHead(i):
		return image, no
	case ref.Tag != "" || ref.Digest != "":
		image.Form = Whole
		isHinted := r.hintsAtImage(i)
		// A name with neither a slash nor a dotted version is as likely a host with its port.
		mayBeOne := (strings.Contains(text, "/") || isVersionTag(ref.Tag)) &&
			(r.names[i].saysImage() || r.isUnderImages())
		if (isHinted || mayBeOne) && looksLikeImage(text, true) {
			return image, verdictOf(isHinted, true)
		}
		return image, no
	}
	return r.withoutHost(image)
}

func (r *reading) hintsAtImage(i int) bool {
	name := r.names[i]
	return name.role == imageRole || strings.Contains(r.Text(i), "/") && name.saysImage() && name.role <= repositoryRole
}

// withHost gives the verdict on a value that starts with a host, and has no tag.
func (r *reading) withHost(image Image, host string) (Image, verdict) {
	name, text := r.names[image.Head], r.Text(image.Head)
	image.Rest = r.restOf(image.Head)
	isURL := name.has("url", "uri")
	hasPath := strings.Contains(text, "/")
	isOnlyHubUser := host == imageref.DockerHub && strings.Count(text, "/") == 1 && image.Tag == None
	isPrefix := name.role == registryRole || !hasPath || name.role == repositoryRole && (isURL || isOnlyHubUser)
	if isPrefix && image.Rest == None {
		image.Form = Prefix
	}
	isNamed := name.role == registryRole && name.word != "base" || name.saysImage() || image.Tag != None
	switch {
	case name.role > imageRole || isOtherHost(host):
		return image, no
	// A name in three pieces is moved by its first piece alone.
	case image.Rest != None && r.restOf(image.Rest) != None:
		image.Form = Prefix
		image.Rest = None
		return image, sure
	case image.Rest != None:
		return image, verdictOf(isRegistry(host) || isNamed, false)
	case !hasPath:
		// A registry for no image in particular shows in the notes on the names that it may complete.
		isForSomething := name.role == registryRole && isRegistry(host) && !name.isGeneral() && !r.hasLoginFor(name)
		return image, verdictOf(r.isImageHost(name, host), isForSomething)
	// Config lists repositories to compare with, as Falco's rules do.
	case name.role == noRole && !name.saysImage() && r.isEmbedded:
		return image, verdictOf(false, isRegistry(host) && r.Settings[image.Head].Name != "")
	case isRegistry(host):
		return image, sure
	case name.role == noRole || isURL || !isNamed:
		return image, no
	}
	// Services, backups and packages have registries, repositories and versions too.
	hasTag := image.Tag != None && r.names[image.Tag].word == "tag"
	if !hasTag && !hasRegistryInPath(text) && name.mayBePicturesAt(host) {
		return image, possible
	}
	isOfImages := name.saysImage() || name.has("docker", "container", "oci") || hasTag ||
		name.role == registryRole && name.isGeneral()
	return image, verdictOf(isOfImages || resemblesRegistry(host) || hasRegistryInPath(text), true)
}

// mayBePicturesAt reports a setting such as IMAGE_PATH=cdn.example.com/photos, where only the word image hints at one.
func (m meaning) mayBePicturesAt(host string) bool {
	if m.has("registry", "repository", "repo", "docker", "container", "oci") {
		return false
	}
	isOfFiles := m.has("path", "prefix", "base") || m.has(pictureWords...)
	return servesPictures(host) || isOfFiles && !resemblesRegistry(host)
}

// isImageHost reports whether a host alone is a prefix of images. It is as often there for a login.
func (r *reading) isImageHost(name meaning, host string) bool {
	if name.role != registryRole {
		return name.role == repositoryRole && name.saysImage() && isRegistry(host)
	}
	isOfWholeObject := name.stem == "" && (r.Parent == "spec" || r.Parent == "global")
	if isRegistry(host) {
		return name.saysImage() || name.has("container") || name.word == "hub" || isOfWholeObject
	}
	return name.saysImage() && !name.has("url", "uri") && !name.mayBePicturesAt(host)
}

// hasLoginFor reports a setting such as X_REGISTRY_PASSWORD beside X_REGISTRY.
func (r *reading) hasLoginFor(registry meaning) bool {
	return slices.ContainsFunc(r.names, func(other meaning) bool {
		return strings.HasPrefix(other.stem, registry.stem) &&
			(other.has(passwordWords...) || other.has("username", "user"))
	})
}

var (
	pictureWords = []string{"logo", "icon", "background", "banner", "avatar", "static", "assets"}
	// otherImageWords belong to pictures, to database rows, and to the images of disks and machines.
	otherImageWords = append([]string{
		"img", "images", "row", "os", "vm", "boot", "disk", "machine", "node", "source", "initialize", "cloud",
		"family",
	}, pictureWords...)
	// settingWords are values that choose a behaviour, as under alwaysPullImage.
	settingWords = []string{
		"true", "false", "yes", "no", "on", "off", "null", "nil", "none", "auto", "default", "enabled", "disabled",
		"always", "never", "string", "image", "latest",
	}
)

// withoutHost gives the verdict on a value with neither host nor tag, which only its neighbours can tell from a word.
func (r *reading) withoutHost(image Image) (Image, verdict) {
	name, text := r.names[image.Head], r.Text(image.Head)
	if imageref.HasHost(text) || !looksLikeHubName(text) || isFile(text) || slices.Contains(settingWords, text) ||
		!imageref.IsRepository(text) {
		return image, no
	}
	var verdict verdict
	switch name.role {
	case registryRole:
		image.Form = Prefix
		verdict = verdictOf(false, name.word == "registry" && (name.saysImage() || name.has("docker")) &&
			!strings.Contains(text, "/"))
	case repositoryRole:
		image.Rest = r.restOf(image.Head)
		verdict = r.hubRepositoryVerdict(image)
	case imageRole:
		verdict = r.hubImageVerdict(image)
	}
	// Docker Hub has no deeper names.
	if strings.Count(text, "/") > 1 {
		verdict = min(verdict, verdictOf(false, r.hasVersion(image)))
	}
	return image, verdict
}

func (r *reading) hasVersion(image Image) bool {
	return r.Text(image.Tag) != "" || imageref.IsDigest(r.Text(image.Digest))
}

func (r *reading) hasTag(image Image) bool {
	return r.Text(image.Tag) != "" && r.names[image.Tag].word == "tag"
}

func (r *reading) hubRepositoryVerdict(image Image) verdict {
	name := r.names[image.Head]
	hasUser := strings.Contains(r.Text(image.Head), "/")
	isSpeltOut := name.word == "repository"
	// What joins an account and a name most often puts a registry of its own in front.
	if image.Rest != None {
		return verdictOf(false, name.saysImage() || r.isUnderImages() || isSpeltOut && r.hasTag(image))
	}
	isSure := name.saysImage() && (hasUser || r.hasVersion(image)) || isSpeltOut && hasUser && r.hasTag(image)
	return verdictOf(isSure, name.saysImage() || isSpeltOut && hasUser && (r.hasVersion(image) || r.isUnderImages()) ||
		isSpeltOut && r.hasTag(image))
}

func (r *reading) hubImageVerdict(image Image) verdict {
	name, setting := r.names[image.Head], r.Settings[image.Head]
	user, _, hasUser := strings.Cut(setting.Value, "/")
	subject := cmp.Or(name.stem[strings.LastIndexByte(name.stem, ' ')+1:], r.Parent)
	isOther := readName(subject, "").has(otherImageWords...)
	isPlain := name.word == "image" && !name.has("path", "url", "uri")
	switch {
	case setting.Name == "image" && (IsContainerList(r.Parent) || r.Parent == "container"):
		return sure
	case hasUser:
		isOther = isOther || user == "image" || readName(user, "").has(otherImageWords...)
		return verdictOf(r.hasVersion(image) || image.PullPolicy != None || isPlain && !isOther,
			setting.Name == "name" && !isOther)
	}
	isSure := (r.hasTag(image) || image.PullPolicy != None) && r.beside(image.Head, registryRole) == None
	return verdictOf(isSure, isPlain && !isOther && !setting.isCode)
}

// IsContainerList reports a key such as initContainers or sidecars.
func IsContainerList(key string) bool {
	return strings.HasSuffix(key, "ontainers") || strings.HasSuffix(key, "idecars")
}
