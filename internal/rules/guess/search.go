package guess

import (
	"slices"
	"strings"
	"unicode"
)

// maxDepth bounds how deep blocks, and texts inside texts, are followed.
const maxDepth = 32

// Found is an image, or the start of one, inside a string.
type Found struct {
	Range
	Form Form
	// Rest is where the name goes on, if Range holds only its start.
	Rest Range
	// Tag and Digest are what stands beside a repository, if anything is known to.
	Tag, Digest string
	// Unescaped is the image, where the range spells it with escapes and so cannot be rewritten.
	Unescaped string
	// IsLoose is set for a reference without a host, under a name that only hints at an image.
	IsLoose bool
	// IsJoined is set for the repository of a whole reference to whose tag a script adds more.
	IsJoined bool
	// IsPossible is set for what may as well be no image.
	IsPossible bool
	// Block is the one that it stands in, and Name what it is called there.
	Block *Block
	Name  string
	// Pieces is nil unless the names of the block's settings gave the image away.
	Pieces *Image
}

// Range is some bytes of a string.
type Range struct{ Start, End int }

// InSetting finds the images inside the value of one of the block's settings. Where two
// overlap, the first says more about the image.
func (b *Block) InSetting(setting int) []Found {
	var s search
	s.inSetting(b, setting, "")
	return s.found
}

// InText finds the images in a string that is known to hold some, so its name rules nothing out.
func InText(text, name string) []Found {
	var s search
	s.inText(Setting{Name: name, Value: text}, &Block{})
	return s.found
}

type search struct {
	found []Found
	depth int
}

// inSetting takes the name of the text around the block, which may be what says that it holds images.
func (s *search) inSetting(b *Block, i int, outerName string) {
	setting := b.Settings[i]
	if IsImageName(outerName) && !PlainlyNamesImage(setting.Name) {
		setting.Name = "images"
	}
	before := len(s.found)
	s.inText(setting, b)
	if len(s.found) == before && setting.unescaped != "" && !strings.ContainsFunc(setting.unescaped, unicode.IsSpace) {
		for _, found := range inWords(Setting{Name: setting.Name, Value: setting.unescaped}, b) {
			found.Unescaped = setting.unescaped[found.Start:found.End]
			found.Range = Range{setting.Start, setting.Start + len(setting.Value)}
			found.IsPossible = true
			s.found = append(s.found, found)
		}
	}
	if len(s.found) > before && b.RulesOut(i) {
		s.found = s.found[:before]
	}
	for at := before; at < len(s.found); at++ {
		s.found[at].IsPossible = s.found[at].IsPossible || b.isOperandOfWritingVerb(i)
	}
}

func (s *search) inText(text Setting, outer *Block) {
	// Nearly all values end here.
	if !strings.ContainsAny(text.Value, ":/=") {
		return
	}
	words := inWords(text, outer)
	isOneWord := wordEnd(text.Value, 0) == len(text.Value)
	if isOneWord || s.depth > maxDepth || words == nil && !hasImageKey(text.Value) {
		s.found = append(s.found, words...)
		return
	}
	outer = &Block{Parent: text.Name, Outer: outer}
	blocks, isParsed := parseBlocks(text, outer)
	if !isParsed {
		blocks = scanBlocks(text, outer)
	}
	var wholes []Found
	for _, block := range blocks {
		for _, image := range block.Images() {
			if found := block.Found(image); found.Form == Whole || found.IsPossible {
				wholes = append(wholes, found)
			} else {
				s.found = append(s.found, found)
			}
		}
	}
	if isParsed {
		s.depth++
		for _, block := range blocks {
			for i := range block.Settings {
				s.inSetting(block, i, text.Name)
			}
		}
		s.depth--
	} else {
		s.found = append(s.found, placeInBlocks(words, blocks)...)
	}
	s.found = append(s.found, wholes...)
}

// placeInBlocks drops the words that the names around them rule out, and gives the others their block.
func placeInBlocks(words []Found, blocks []*Block) (kept []Found) {
	type place struct {
		block   *Block
		setting int
	}
	byStart := map[int]place{}
	for _, block := range blocks {
		for i, setting := range block.Settings {
			if setting.Value != "" {
				byStart[setting.Start] = place{block, i}
			}
		}
	}
	for _, found := range words {
		if at, isSetting := byStart[found.Start]; isSetting {
			if at.block.RulesOut(at.setting) {
				continue
			}
			found.Block = at.block
		}
		kept = append(kept, found)
	}
	return kept
}

// Found places one of the block's images in the string that holds it.
func (b *Block) Found(image Image) Found {
	rangeOf := func(setting int) Range {
		if setting == None {
			return Range{}
		}
		return Range{b.Settings[setting].Start, b.Settings[setting].Start + len(b.Text(setting))}
	}
	found := Found{
		Range: rangeOf(image.Head), Rest: rangeOf(image.Rest), Form: image.Form, IsPossible: image.IsPossible, Block: b,
		Name: b.Settings[image.Head].Name, Pieces: &image,
	}
	found.IsLoose = image.Form == Whole
	if image.Form != Whole {
		found.Tag, found.Digest = b.Version(image)
	}
	// A name that has nothing beside it is all that its reader gets.
	if image.IsPossible && image.Form == Repository && image.Rest == None && image.Tag == None &&
		image.Digest == None && IsImageName(b.Settings[image.Head].Name) {
		found.Form = Whole
	}
	return found
}

// nameHints are parts of the names that announce an image, without the first letter, whose case varies.
var nameHints = []string{"mage", "MAGE", "epo", "EPO", "gistry", "GISTRY", "hub"}

func mentionsImages(name string) bool {
	return name == "base" || slices.ContainsFunc(nameHints,
		func(hint string) bool { return strings.Contains(name, hint) })
}

// hasImageKey is a cheap test for a name that may announce an image.
// It spares dashboards and the like from being parsed.
func hasImageKey(text string) bool {
	for _, hint := range nameHints {
		for at := 0; ; {
			next := strings.Index(text[at:], hint)
			if next < 0 {
				break
			}
			w := wordAround(text, at+next, at)
			// The name of a variable in a list is the value of the key name.
			if before, _ := cutKey(text[:w.start]); w.isKey() || before == "name" {
				return true
			}
			at = w.end
		}
	}
	return false
}
