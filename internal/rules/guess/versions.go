package guess

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// numberRuns matches numbers that belong together, as in 1.4.0, v24_1_0 or 16-3.
var numberRuns = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(?:[._-]\d+)*`) })

// AnyVersion turns a glob for one name into one for the same name with any version.
func AnyVersion(glob string) string { return numberRuns().ReplaceAllLiteralString(glob, "[0-9]*") }

func numbersIn(run string) []string {
	return strings.FieldsFunc(run, func(r rune) bool { return !unicode.IsDigit(r) })
}

// StatesVersion reports whether a name or a value holds a tag's version, or the start of it.
// lowestAlone is the least number that counts by itself, since names also have counters, as in worker-1.
func StatesVersion(text, tag string, lowestAlone int) bool {
	for _, at := range numberRuns().FindAllStringIndex(text, -1) {
		stated := numbersIn(text[at[0]:at[1]])
		// The digit in a word such as s3 or k8s is no version.
		before := strings.TrimRight(text[:at[0]], "vV")
		isInWord := at[1]-at[0] == 1 && strings.TrimRightFunc(before, unicode.IsLetter) != before
		number, _ := strconv.Atoi(stated[0])
		if len(stated) == 1 && (number < lowestAlone || isInWord) {
			continue
		}
		for _, run := range numberRuns().FindAllString(tag, -1) {
			own := numbersIn(run)
			shared := min(len(own), len(stated))
			if (shared > 1 || len(stated) == 1) && slices.Equal(own[:shared], stated[:shared]) {
				return true
			}
		}
	}
	return false
}

// IsVersionOf reports whether the value of a field that holds versions is that of a tag.
func IsVersionOf(value, tag string) bool {
	return value == tag || imageref.IsTag(value) && StatesVersion(value, tag, 2)
}

// IsLabelledWith reports whether the image's key, a key around it or a field beside it states the version of its tag.
func (found Found) IsLabelledWith(tag string) bool {
	if StatesVersion(found.Name, tag, 2) {
		return true
	}
	for b := found.Block; b != nil; b = b.Outer {
		if StatesVersion(b.Parent, tag, 2) {
			return true
		}
	}
	b := found.Block
	if b == nil {
		return false
	}
	own := None
	if found.Pieces != nil {
		own = found.Pieces.Tag
	}
	// The fields beside a map such as image: {repository, tag} are beside the image too.
	return b.hasVersionField(found.Name, tag, own) ||
		IsImageName(b.Parent) && b.Outer != nil && b.Outer.hasVersionField(found.Name, tag, None)
}

// hasVersionField leaves out the setting own, which is the image's tag itself.
func (b *Block) hasVersionField(imageName, tag string, own int) bool {
	if b.versionFields == nil {
		b.versionFields = b.findVersionFields()
	}
	stem := ""
	if b.HoldsVariables {
		stem = readName(imageName, b.Parent).stem
	}
	return slices.ContainsFunc(b.versionFields[stem],
		func(setting int) bool { return setting != own && IsVersionOf(b.Text(setting), tag) })
}

// findVersionFields returns the settings that may hold a version. A container's variables are about many
// things, so each is filed under the stem of its name, and counts only for the image with that stem.
func (b *Block) findVersionFields() map[string][]int {
	byStem := map[string][]int{}
	for i, setting := range b.Settings {
		if !imageref.IsTag(setting.Value) || setting.Name == "apiVersion" {
			continue
		}
		name := readName(setting.Name, "")
		isFullVersion := strings.Count(setting.Value, ".") > 1
		switch {
		case b.HoldsVariables && name.role == tagRole:
			byStem[name.stem] = append(byStem[name.stem], i)
		case b.HoldsVariables, name.word == "tag", setting.Name == "":
		case isFullVersion, name.has("version", "major", "release"), setting.Name == "name" && setting.Value[0] <= '9':
			byStem[""] = append(byStem[""], i)
		}
	}
	return byStem
}
