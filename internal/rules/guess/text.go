package guess

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

var isReferenceByte = func() (table [256]bool) {
	for c := range table {
		table[c] = yamledit.IsBareKeyRune(rune(c)) || strings.IndexByte(".:@+", byte(c)) >= 0
	}
	return table
}()

func wordEnd(text string, at int) int {
	for at < len(text) && isReferenceByte[text[at]] {
		at++
	}
	return at
}

// inWords finds the images that their shape, or the name just before them, gives away.
func inWords(text Setting, block *Block) (all []Found) {
	at := 0
	for line := range strings.Lines(text.Value) {
		start := at
		at += len(line)
		end := start + commentStart(line)
		for w := nextWord(text.Value, start, end); w.start < end; w = nextWord(text.Value, w.end, end) {
			w.name, w.isEmbedded = text.Name, block.isEmbedded
			if found, ok := w.image(); ok && !followsRulingName(text.Value, found.Range) {
				found.Range = Range{text.Start + found.Start, text.Start + found.End}
				found.Block, found.Name = block, w.fullName()
				all = append(all, found)
			}
		}
	}
	return all
}

// wordAround returns the word that holds the byte at inside. It starts no earlier than from.
func wordAround(text string, inside, from int) word {
	w := word{text: text, start: inside, end: wordEnd(text, inside)}
	for w.start > from && isReferenceByte[text[w.start-1]] {
		w.start--
	}
	return w
}

// nextWord returns the first word from at on that could hold a reference: one with a colon
// or a slash after its first byte. If there is none before end, the word starts at end.
func nextWord(text string, at, end int) word {
	for next := at; next < end; next++ {
		if c := text[next]; c != ':' && c != '/' || next == at || !isReferenceByte[text[next-1]] {
			continue
		}
		if w := wordAround(text, next, at); w.end-w.start >= len("a:1") {
			return w
		}
	}
	return word{start: end}
}

// word is a run of the bytes that references are made of.
type word struct {
	text       string
	start, end int
	// name is that of the whole text.
	name string
	// isEmbedded is set where that text is a value inside embedded YAML or JSON.
	isEmbedded bool
}

func (w word) String() string { return w.text[w.start:w.end] }

// fullName is the name of the whole text, and then the key just before the word, as in 3.9.0=image.
func (w word) fullName() string {
	if key, separator := cutKey(w.text[:w.start]); strings.ContainsAny(separator, "=:>") {
		return w.name + " " + key
	}
	return w.name
}

// dockerScheme starts a reference for skopeo, KubeVirt and others. A mirror may not suit the program that reads it.
const dockerScheme = "docker://"

func (w word) image() (found Found, ok bool) {
	isOpen := w.isContinued()
	hasEmptyTag := strings.HasSuffix(w.String(), ":") && strings.Contains(w.String(), "/")
	if !isOpen && !hasEmptyTag && !strings.Contains(strings.TrimRight(w.String(), ":"), ":") {
		return found, false
	}
	w.start += w.leadLength()
	if w.continuesSomething() {
		return found, false
	}
	if isOpen {
		return w.head()
	}
	reference := strings.TrimRight(w.String(), ".:")
	found.Range = Range{w.start, w.start + len(reference)}
	if rest, hasScheme := strings.CutPrefix(reference, dockerScheme); hasScheme {
		found.Start += len(dockerScheme)
		found.IsPossible = true
		return found, imageref.IsValid(rest)
	}
	isCalledImage := w.isCalledImage()
	switch {
	case looksLikeImage(reference, isCalledImage):
		isDoubtful := mayBeLabel(imageref.Parse(reference)) && !w.isHintedAt() || followsWritingVerb(w.text[:w.start])
		found.IsPossible = !isCalledImage && isDoubtful
	case strings.Contains(reference, "/") && !imageref.HasHost(reference) && w.isHintedAt() &&
		looksLikeImage(reference, true):
		found.IsLoose = true
	case mayBeOnHub(reference):
		found.IsPossible = true
	// An unset value may have left the tag empty, unless the program adds it.
	case isCalledImage && hasEmptyTag && !isFile(reference) && imageref.IsRepository(reference):
		found.Form = Repository
		return found, true
	default:
		return found, false
	}
	if imageref.Parse(reference).Digest == "" && (w.isJoined() || w.isJoinedLater()) {
		found.End = w.start + len(repositoryOf(reference))
		found.Form = Repository
		found.IsJoined = true
	}
	return found, true
}

// isJoined reports a word to which a script adds more after its closing quote.
func (w word) isJoined() bool {
	after := strings.TrimLeft(w.text[w.end:], `"'`)
	if len(after) == len(w.text)-w.end || after == "" {
		return false
	}
	return continuesTag(after) || strings.HasPrefix(strings.TrimLeft(after, " "), "+")
}

// isJoinedLater reports the value of a shell variable that the script goes on to use as the start of a longer tag.
func (w word) isJoinedLater() bool {
	name, separator := cutKey(w.text[:w.start])
	if name == "" || strings.Trim(separator, `"'`) != "=" {
		return false
	}
	// The uses of a variable follow it closely, and a bound keeps a long script linear.
	const reach = 4096
	later := w.text[w.end:min(w.end+reach, len(w.text))]
	for _, after := range strings.Split(later, "${"+name+"}")[1:] {
		if continuesTag(strings.TrimPrefix(after, `"`)) {
			return true
		}
	}
	return strings.Contains(later, "$"+name+"-")
}

func continuesTag(after string) bool {
	return after != "" && (after[0] == '$' ||
		after[0] != ':' && after[0] != '/' && after[0] != '.' && isReferenceByte[after[0]])
}

// isHintedAt reports a word in a value that is called images, or after a property such as spark.container.image.
func (w word) isHintedAt() bool {
	key, _ := cutKey(w.text[:w.start])
	return strings.HasSuffix(key, ".image") || IsImageName(w.name) && !readName(w.name, "").isForeign()
}

// head is the fixed start of a reference that a parameter completes.
func (w word) head() (found Found, ok bool) {
	// Anywhere but in a tag's place, an angle bracket is more often markup.
	isParameter := strings.IndexByte("${%", w.text[w.end]) >= 0 || strings.HasPrefix(w.text[w.end-1:], ":<")
	if !strings.ContainsAny(w.String(), "/:") || !isParameter {
		return found, false
	}
	// $1 is a replacement's group.
	if strings.HasPrefix(w.text[w.end:], "$1") {
		return found, false
	}
	isCalledImage := followsImageKey(w.text[:w.start]) || w.start == 0 && PlainlyNamesImage(w.name)
	// Queries are full of words such as node:cpu{, and to validate each would be slow.
	if !isCalledImage && !strings.Contains(w.String(), ".") {
		return found, false
	}
	length, form := Head(w.String())
	fixed := w.text[w.start : w.start+length]
	isCalledImage = isCalledImage && form == Repository
	return Found{Range: Range{w.start, w.start + length}, Form: form},
		length > 0 && (isCalledImage || isRegistry(hostOf(fixed)))
}

// leadLength counts what only sticks to the word: the letter of an escape, or the NAME:- of a shell's default.
func (w word) leadLength() int {
	before := w.text[:w.start]
	switch {
	case strings.HasSuffix(before, `\`) && strings.IndexByte("nrt", w.text[w.start]) >= 0:
		return 1
	case strings.HasSuffix(before, "${"):
		return strings.IndexByte(w.String(), '-') + 1
	}
	return 0
}

// continuesSomething reports a word that follows a template, a glob or an escape.
func (w word) continuesSomething() bool {
	return w.start > 0 && strings.IndexByte(`$}\%*>)`, w.text[w.start-1]) >= 0 && !w.endsElement()
}

// isContinued reports a word that a template or a glob completes.
func (w word) isContinued() bool {
	return w.end < len(w.text) && strings.IndexByte("${<%*(", w.text[w.end]) >= 0 && !w.endsElement()
}

func (w word) endsElement() bool { return strings.HasPrefix(w.text[w.end:], "</") }

func (w word) isCalledImage() bool {
	standsAlone := func() bool {
		return strings.TrimSpace(w.text[:w.start]) == "" && (w.isEmbedded || strings.TrimSpace(w.text[w.end:]) == "")
	}
	return PlainlyNamesImage(w.name) && standsAlone() || followsImageKey(w.text[:w.start])
}

// followsImageKey reports text that ends like `fooImage: `, `image = "`, `--image `, `${IMAGE:-` or `<image>`.
func followsImageKey(before string) bool {
	key, separator := cutKey(before)
	return PlainlyNamesImage(key) && (strings.ContainsAny(separator, "=:>") || strings.HasPrefix(key, "-"))
}

// cutKey returns the last name in before, and the punctuation that follows it.
func cutKey(before string) (key, separator string) {
	head := before
	if strings.HasSuffix(head, ":-") || strings.HasSuffix(head, ">") {
		head = head[:len(head)-1]
	}
	head = strings.TrimRight(head, " \t\"'=:\\")
	start := len(head)
	for start > 0 && isReferenceByte[head[start-1]] && head[start-1] != ':' {
		start--
	}
	return head[start:], before[len(head):]
}

// followsRulingName reports whether the name before an image rules it out, as --destination= and password: do.
func followsRulingName(text string, image Range) bool {
	key, separator := cutKey(strings.TrimSuffix(text[:image.Start], dockerScheme))
	return (strings.ContainsAny(separator, "=:>") || strings.HasPrefix(key, "-")) &&
		rulesOut(key, text[image.Start:image.End])
}
