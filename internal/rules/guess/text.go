package guess

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// Range is an image, or the start of one, inside a text.
type Range struct {
	Start, End int
	Form       Form
	// IsLoose is set for a reference without a host, under a name that only hints at an image.
	IsLoose bool
}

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

// InText finds the images inside text, which is the value of something called name.
func InText(text, name string) []Range {
	var found []Range
	lineIsBlank, inComment := true, false
	for at := 0; at < len(text); {
		if c := text[at]; !isReferenceByte[c] {
			inComment = c != '\n' && (inComment || lineIsBlank && c == '#')
			lineIsBlank = c == '\n' || lineIsBlank && (c == ' ' || c == '\t')
			at++
			continue
		}
		w := word{text: text, start: at, end: wordEnd(text, at), name: name}
		at = w.end
		lineIsBlank = false
		if inComment || w.end-w.start < len("a:1") {
			continue
		}
		if image, ok := w.image(); ok {
			found = append(found, image)
		}
	}
	return found
}

// word is a run of the bytes that references are made of.
type word struct {
	text       string
	start, end int
	// name is that of the whole text.
	name string
}

func (w word) String() string { return w.text[w.start:w.end] }

func (w word) image() (found Range, ok bool) {
	isOpen := w.isContinued()
	if !isOpen && !strings.Contains(strings.TrimRight(w.String(), ":"), ":") {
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
	found = Range{Start: w.start, End: w.start + len(reference)}
	if looksLikeImage(reference, w.isCalledImage()) {
		return found, true
	}
	found.IsLoose = true
	return found, strings.Contains(reference, "/") && !imageref.HasHost(reference) && w.isHintedAt() && looksLikeImage(reference, true)
}

// isHintedAt reports a word in a value that is called images, or after a property such as spark.container.image.
func (w word) isHintedAt() bool {
	key, _ := cutKey(w.text[:w.start])
	return strings.HasSuffix(key, ".image") || IsImageName(w.name) && !readName(w.name, "").isForeign()
}

// head is the fixed start of a reference that a parameter completes.
func (w word) head() (found Range, ok bool) {
	if !strings.ContainsAny(w.String(), "/:") || strings.IndexByte("${%", w.text[w.end]) < 0 {
		return found, false
	}
	// $1 is a replacement's group.
	if strings.HasPrefix(w.text[w.end:], "$1") {
		return found, false
	}
	length, form := Head(w.String())
	fixed := w.text[w.start : w.start+length]
	isCalledImage := form == Repository && (followsImageKey(w.text[:w.start]) || w.start == 0 && PlainlyNamesImage(w.name))
	return Range{Start: w.start, End: w.start + length, Form: form}, length > 0 && (isCalledImage || isRegistry(hostOf(fixed)))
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
		return strings.TrimSpace(w.text[:w.start]) == "" && strings.TrimSpace(w.text[w.end:]) == ""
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

// FollowsUnpulledName reports whether the text before an image says that it is pushed, as --destination= does.
func FollowsUnpulledName(before string) bool {
	key, separator := cutKey(before)
	return (strings.ContainsAny(separator, "=:>") || strings.HasPrefix(key, "-")) && IsNeverPulled(key)
}
