package imageref_test

import (
	"strings"
	"testing"

	"github.com/distribution/reference"
	"pgregory.net/rapid"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// pieces make references on both sides of each rule of the grammar.
var pieces = []string{
	"a", "b0", "A", "7", "é", "İ", " ", "\n", "/", "/", "/", ".", "-", "--", "_", "__", ":", ":", "@", "[", "]", "[::1]", ":5000",
	"localhost", "docker.io", "index.docker.io", "library", "a.b", "a_b.c", "@sha256:" + strings.Repeat("a", 64), "@sha512:" + strings.Repeat("0", 128),
	"@md5:" + strings.Repeat("a", 32), strings.Repeat("f", 64), strings.Repeat("x", 127), strings.Repeat("x", 246), strings.Repeat("x", 253),
}

func disagreement(text string) string {
	if _, err := reference.ParseNormalizedNamed(text); imageref.IsValid(text) != (err == nil) {
		return "IsValid"
	}
	if imageref.IsTag(text) != (text != "" && reference.TagRegexp.FindString(text) == text) {
		return "IsTag"
	}
	return ""
}

func TestEveryShortReferenceIsJudgedAsByTheKubelet(t *testing.T) {
	var extend func(text string, more int)
	extend = func(text string, more int) {
		if which := disagreement(text); which != "" {
			t.Fatalf("%s differs for %q", which, text)
		}
		for i := 0; more > 0 && i < len(pieces); i++ {
			extend(text+pieces[i], more-1)
		}
	}
	extend("", 3)
}

func TestLongerReferencesAreJudgedAsByTheKubelet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.SampledFrom([]string{"", "a/", "docker.io/", "a.b:1/a", "A/b", "a_b.c/d"}).Draw(t, "start")
		text := start + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pieces"), "")
		if which := disagreement(text); which != "" {
			t.Fatalf("%s differs for %q", which, text)
		}
	})
}
