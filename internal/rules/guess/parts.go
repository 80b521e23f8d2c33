package guess

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// HasPlaceholder reports text that something else completes later, such as {{ .tag }}, ${TAG}, <tag> or ^1.2.
// What a template prints for a missing value is no placeholder, since nothing will fill that in.
func HasPlaceholder(text string) bool {
	return strings.ContainsAny(text, "${}<>%*[#(^~") && !imageref.IsUnrendered(text)
}

// ReadsAsNumber reports a tag that needs quotes in YAML, JSON or TOML.
func ReadsAsNumber(tag string) bool {
	_, err := strconv.ParseFloat(tag, 64)
	return err == nil
}

// markOwnVersions sets HasOwnVersion in each of a block's images.
func (r *reading) markOwnVersions(images []Image) {
	lacksTag := func(image Image) bool { return image.Form == Repository && image.Tag == None && !image.IsPossible }
	// A plain "tag" may then serve several images, and one image's digest in it would break the others.
	sharesTags := r.Parent == "global" || slices.ContainsFunc(images, lacksTag)
	for i, image := range images {
		isShared := sharesTags && image.Tag != None && r.names[image.Tag].isGeneral()
		images[i].HasOwnVersion = image.Form == Repository && !image.IsPossible && !isShared && r.canSetVersion(image)
	}
}

// canSetVersion reports whether a rule can write an image's tag and digest where they stand.
func (r *reading) canSetVersion(image Image) bool {
	version, digestText := r.Text(image.Tag), r.Text(image.Digest)
	tag, digest := r.Version(image)
	switch {
	case version+digestText == "", HasPlaceholder(version + digestText), digestText != "" && digest == "":
		return false
	case strings.ContainsAny(r.Text(image.Rest), ":@"):
		return false
	// The shape of a map such as image: {repository, tag} leaves no doubt, so a tag that is invalid there must fail.
	case IsImageName(r.Parent) && !r.isEmbedded:
		return true
	case image.Tag == None, tag+digest == "":
		return false
	// An operator parses this field as a version, and would refuse a digest in it.
	case r.Parent == "spec" && r.Settings[image.Tag].Name == "version":
		return false
	}
	isValid := version == "" || imageref.IsValid("a:"+version) || imageref.IsDigest(version)
	return isValid && (!r.isEmbedded || r.Settings[image.Tag].canBeReplaced())
}

// canBeReplaced is for a value inside a text, where only its own bytes can change.
func (s Setting) canBeReplaced() bool {
	return s.Value != "" && !s.isCode && !s.isReused && (!s.IsUnquoted || !ReadsAsNumber(s.Value))
}

// HasBareDigest reports a digest that is written without sha256: in front, or an empty key that would hold it so.
func (b *Block) HasBareDigest(image Image) bool {
	if image.Digest == None {
		return false
	}
	if text := b.Text(image.Digest); text != "" {
		return !imageref.IsDigest(text)
	}
	return readName(b.Settings[image.Digest].Name, b.Parent).word == "sha"
}

func isQuotedAt(text string, start int) bool {
	return start > 0 && (text[start-1] == '"' || text[start-1] == '\'')
}
