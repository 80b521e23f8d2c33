package guess

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// Setting is a named value: a field, a variable, a flag, or a line of embedded config.
type Setting struct {
	// Name is empty for an item of a list.
	Name, Value string
	// Start is where the value stands in its string.
	Start int
}

// Block is the settings that stand together, under the name Parent.
type Block struct {
	Parent   string
	Settings []Setting
	// isEmbedded is set for a block that was read from a text.
	isEmbedded bool
}

// None is the index of a piece that an image lacks.
const None = -1

// Image is one that its name gives away. Each piece is an index of the block's settings.
type Image struct {
	Form Form
	// Head holds the start of the name, which a mirror replaces. Rest holds what follows it.
	Head, Rest              int
	Tag, Digest, PullPolicy int
}

// Images returns the block's images that InText leaves out: those without a tag,
// and those whose names only hint at one. hasGeneralRegistry reports a setting
// such as global.imageRegistry, which may complete any name that has no host.
func (b Block) Images() (images []Image, hasGeneralRegistry bool) {
	if !slices.ContainsFunc(b.Settings, b.mayHoldImage) {
		return nil, false
	}
	r := b.read()
	for i, setting := range b.Settings {
		if !b.mayHoldImage(setting) || r.names[i].isForeign() || IsNeverPulled(setting.Name) {
			continue
		}
		image, ok := r.imageAt(i)
		if ok {
			images = append(images, image)
		}
		// One that a mirror has moved to a path may not look like a registry any more.
		isPrefix := image.Form == Prefix && r.restOf(i) == None && (ok || strings.Contains(r.Text(i), "/"))
		hasGeneralRegistry = hasGeneralRegistry || isPrefix && r.names[i].role == registryRole && r.names[i].isGeneral()
	}
	return images, hasGeneralRegistry
}

// Text is the value of a setting, less a final slash. It is empty for None.
func (b Block) Text(setting int) string {
	if setting == None {
		return ""
	}
	return strings.TrimSuffix(b.Settings[setting].Value, "/")
}

// Version returns the tag and the digest that the block gives an image, where they are known.
func (b Block) Version(image Image) (tag, digest string) {
	tag, digest, _ = strings.Cut(b.Text(image.Tag), "@")
	digest = cmp.Or(b.Text(image.Digest), digest, tag)
	if !imageref.IsDigest(digest) {
		digest = ""
	}
	if !imageref.IsTag(tag) {
		tag = ""
	}
	if image.Tag == None && digest == "" && IsContainerList(b.Parent) {
		tag = imageref.Latest
	}
	return tag, digest
}

// Digests returns the settings that are called a digest and hold one. Head is
// the whole reference that one belongs to, if any. One beside a repository is left to Images.
func (b Block) Digests() (digests []Image) {
	isDigest := func(s Setting) bool { return strings.HasPrefix(s.Value, "sha") && imageref.IsDigest(s.Value) }
	if !slices.ContainsFunc(b.Settings, isDigest) {
		return nil
	}
	r := b.read()
	for i, setting := range b.Settings {
		if !isDigest(setting) || r.names[i].word != "digest" || r.Text(r.beside(i, repositoryRole)) != "" {
			continue
		}
		head := r.beside(i, imageRole)
		if r.Text(head) == "" {
			head = None
		}
		if head == None || looksLikeImage(r.Text(head), true) {
			digests = append(digests, Image{Form: Digest, Head: head, Digest: i})
		}
	}
	return digests
}

// mayHoldImage is a cheap test that nearly all other settings fail.
func (b Block) mayHoldImage(s Setting) bool {
	if s.Value == "" || wordEnd(s.Value, 0) < len(s.Value) || strings.Contains(s.Value, "//") || s.Value[0] == '/' {
		return false
	}
	return strings.Contains(s.Value, "/") || mentionsImages(s.Name) || mentionsImages(b.Parent)
}

// reading is a block with the meaning of each name.
type reading struct {
	Block
	names   []meaning
	byPiece map[piece]int
	// isAboutSource is set for the settings of a Helm chart or a Git repository.
	isAboutSource bool
}

type piece struct {
	stem string
	role role
}

func (b Block) read() *reading {
	r := &reading{Block: b, names: make([]meaning, len(b.Settings)), byPiece: map[piece]int{}}
	for i, setting := range b.Settings {
		name := readName(setting.Name, b.Parent)
		r.names[i] = name
		r.isAboutSource = r.isAboutSource || slices.Contains([]string{"chart", "branch", "commit", "revision", "targetRevision"}, setting.Name)
		earlier, isTaken := r.byPiece[piece{name.stem, name.role}]
		if !isTaken || r.Text(earlier) == "" || name.word == "tag" {
			r.byPiece[piece{name.stem, name.role}] = i
		}
	}
	return r
}

// beside returns the setting with this role that belongs to the same image as setting i.
func (r *reading) beside(i int, wanted role) int {
	if other, ok := r.byPiece[piece{r.names[i].stem, wanted}]; ok && other != i {
		return other
	}
	return None
}

// restOf returns the setting whose name, without a host, continues setting i.
func (r *reading) restOf(i int) int {
	name := r.names[i]
	if name.role != registryRole && name.role != repositoryRole {
		return None
	}
	for next := name.role + 1; next <= imageRole; next++ {
		rest := r.beside(i, next)
		text := r.Text(rest)
		// A repository beside a whole reference is more likely one of Git.
		isComplete := name.role == repositoryRole && strings.Contains(text, ":")
		if text != "" && !imageref.HasHost(text) && !isComplete && imageref.IsValid(text) {
			return rest
		}
	}
	return None
}

// hasHead reports whether another setting may hold the start of the name in setting i.
func (r *reading) hasHead(i int) bool {
	registry, repository := r.beside(i, registryRole), r.beside(i, repositoryRole)
	return r.Text(registry) != "" || r.Text(repository) != "" && r.restOf(repository) == i
}
