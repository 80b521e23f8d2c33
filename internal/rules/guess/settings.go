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
	// unescaped is the value as its program reads it, where it is written with escapes.
	unescaped string
	// isCode is set for an unquoted value after " = ", which may be a program's variable, and for the f of f"{x}".
	isCode bool
	// IsUnquoted is set for a value inside a text that has no quotes there.
	IsUnquoted bool
	// isReused is set where an alias or a script takes the same bytes for something else too.
	isReused bool
}

// Block is the settings that stand together, under the name Parent.
type Block struct {
	Parent string
	// Settings also has the keys of maps and lists, without a value.
	Settings []Setting
	// Outer is the block around this one, or nil.
	Outer *Block
	// HoldsVariables is set for variables and flags, which are not about one thing as a map's fields are.
	HoldsVariables bool
	// isEmbedded is set for a block that was read from a text.
	isEmbedded bool
	registry   Registry
	// versionFields is filled when it is first needed.
	versionFields map[string][]int
}

// Registry says what is known of a setting such as global.imageRegistry, which may complete a name that has no host.
type Registry int

// The values grow in strength.
const (
	NoRegistry Registry = iota
	// RegistryElsewhere is in another part of the object.
	RegistryElsewhere
	// UnsureRegistry is around the name, and may be there for another purpose, such as a login.
	UnsureRegistry
	// SureRegistry is around the name, and is an image's prefix in its own right.
	SureRegistry
)

// Registry is known once Images has been called for every block of the object.
func (b *Block) Registry() (strongest Registry) {
	for ; b != nil; b = b.Outer {
		strongest = max(strongest, b.registry)
	}
	return strongest
}

// addRegistry records one of the block's settings.
// Under a key such as global it also holds for the blocks beside that key.
func (b *Block) addRegistry(registry Registry) {
	for b.Outer != nil && slices.Contains([]string{"global", "default", "defaults", "image"}, b.Parent) {
		b = b.Outer
	}
	b.registry = max(b.registry, registry)
	for b.Outer != nil {
		b = b.Outer
	}
	if registry == SureRegistry {
		b.registry = max(b.registry, RegistryElsewhere)
	}
}

// isUnderImages reports a block at any depth below a name such as images or images.yaml.
func (b *Block) isUnderImages() bool {
	return b != nil && (slices.Contains(splitWords(b.Parent), "images") || b.Outer.isUnderImages())
}

// None is the index of a piece that an image lacks.
const None = -1

// Image is one that its name gives away. Each piece is an index of the block's settings.
type Image struct {
	Form Form
	// Head holds the start of the name, which a mirror replaces. Rest holds what follows it.
	Head, Rest              int
	Tag, Digest, PullPolicy int
	// IsPossible is set where the names leave doubt.
	IsPossible bool
	// HasOwnVersion is set where a rule can write the tag and the digest, and no other image shares them.
	HasOwnVersion bool
}

// Images returns the block's images that a search of each text leaves out: those without a tag,
// and those whose names only hint at one.
func (b *Block) Images() (images []Image) {
	if !slices.ContainsFunc(b.Settings, b.mayHoldImage) {
		return nil
	}
	r := b.read()
	for i, setting := range b.Settings {
		if !b.mayHoldImage(setting) || r.names[i].isForeign() {
			continue
		}
		image, verdict := r.imageAt(i)
		if verdict == possible && slices.Contains(likelyOtherStores, r.names[i].subject()) {
			continue
		}
		registry := r.generalRegistry(image, verdict)
		if verdict == no && registry == NoRegistry || b.RulesOut(i) {
			continue
		}
		b.addRegistry(registry)
		if verdict != no {
			image.IsPossible = verdict == possible || b.isOperandOfWritingVerb(i)
			images = append(images, image)
		}
	}
	r.markOwnVersions(images)
	return images
}

// generalRegistry tells whether an image is a prefix that is for no name in particular.
func (r *reading) generalRegistry(image Image, verdict verdict) Registry {
	name, text := r.names[image.Head], r.Text(image.Head)
	switch {
	case image.Form != Prefix || name.role != registryRole || !name.isGeneral() || r.restOf(image.Head) != None:
		return NoRegistry
	// One that a mirror has moved to a path may not look like a registry any more.
	case verdict == sure, strings.Contains(text, "/") && (name.word != "base" || hasRegistryInPath(text)):
		return SureRegistry
	case verdict == possible, isRegistry(text):
		return UnsureRegistry
	}
	return NoRegistry
}

// Text is the value of a setting, less a final slash. It is empty for None.
func (b *Block) Text(setting int) string {
	if setting == None {
		return ""
	}
	return strings.TrimSuffix(b.Settings[setting].Value, "/")
}

// Version returns the tag and the digest that the block gives an image, where they are known.
func (b *Block) Version(image Image) (tag, digest string) {
	tag, digest, _ = strings.Cut(b.Text(image.Tag), "@")
	digest = cmp.Or(b.Text(image.Digest), digest, tag)
	if b.Text(image.Digest) != "" && b.HasBareDigest(image) {
		digest = "sha256:" + digest
	}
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
func (b *Block) Digests() (digests []Image) {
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
			digests = append(digests, Image{Form: Digest, Head: head, Tag: r.beside(i, tagRole), Digest: i})
		}
	}
	return digests
}

// mayHoldImage is a cheap test that nearly all other settings fail.
func (b *Block) mayHoldImage(s Setting) bool {
	if s.Value == "" || wordEnd(s.Value, 0) < len(s.Value) || strings.Contains(s.Value, "//") || s.Value[0] == '/' {
		return false
	}
	return strings.ContainsAny(s.Value, "/:") || mentionsImages(s.Name) || mentionsImages(b.Parent)
}

// reading is a block with the meaning of each name.
type reading struct {
	*Block
	names   []meaning
	byPiece map[piece]int
	// isAboutSource is set for the settings of a Helm chart or a Git repository.
	isAboutSource bool
}

type piece struct {
	stem string
	role role
}

func (b *Block) read() *reading {
	r := &reading{Block: b, names: make([]meaning, len(b.Settings)), byPiece: map[piece]int{}}
	for i, setting := range b.Settings {
		name := readName(setting.Name, b.Parent)
		if name.isHostOfImages(b.Text(i)) {
			name.role = registryRole
		}
		r.names[i] = name
		r.isAboutSource = r.isAboutSource ||
			slices.Contains([]string{"chart", "branch", "commit", "revision", "targetRevision"}, setting.Name)
		earlier, isTaken := r.byPiece[piece{name.stem, name.role}]
		if !isTaken || r.Text(earlier) == "" || name.word == "tag" {
			r.byPiece[piece{name.stem, name.role}] = i
		}
	}
	r.readNameAsRest()
	return r
}

// readNameAsRest is for {repository: acme, name: web, tag: 1}, in which repository is only an account.
func (r *reading) readNameAsRest() {
	repository, hasRepository := r.byPiece[piece{"", repositoryRole}]
	_, hasImage := r.byPiece[piece{"", imageRole}]
	name := slices.IndexFunc(r.Settings, func(s Setting) bool { return s.Name == "name" })
	if hasRepository && !hasImage && name >= 0 && !strings.Contains(r.Text(repository), "/") &&
		r.Text(repository) != r.Text(name) {
		r.names[name].role = imageRole
		r.byPiece[piece{"", imageRole}] = name
	}
}

// beside returns the setting with this role that belongs to the same image as setting i.
func (r *reading) beside(i int, wanted role) int {
	if other, ok := r.byPiece[piece{r.names[i].stem, wanted}]; ok && other != i {
		return other
	}
	// Seldon Core has defaultImageVersion beside image.
	other, ok := r.byPiece[piece{"default", wanted}]
	if ok && wanted == tagRole && r.names[i].stem == "" && r.names[other].saysImage() {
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
	isRegistrySet := r.Text(registry) != "" && (r.names[registry].word != "base" || hostOf(r.Text(registry)) != "")
	return isRegistrySet || r.Text(repository) != "" && r.restOf(repository) == i
}

// Pieces tells which settings of a block belong to one image.
type Pieces struct{ reading *reading }

// Pieces reads the block's names.
func (b *Block) Pieces() Pieces { return Pieces{b.read()} }

// Beside returns the other settings that hold pieces of the same image as the one called name. Each may be None.
func (p Pieces) Beside(name string) (repository, tag, digest int) {
	r := p.reading
	stem := readName(name, r.Parent).stem
	find := func(wanted role) int {
		i, isThere := r.byPiece[piece{stem, wanted}]
		// A version may be that of anything.
		if !isThere || r.Settings[i].Name == name || r.names[i].word == "version" && !r.names[i].saysImage() {
			return None
		}
		return i
	}
	return find(repositoryRole), find(tagRole), find(digestRole)
}
