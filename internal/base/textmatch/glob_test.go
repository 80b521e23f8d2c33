package textmatch

import (
	"strings"
	"testing"
)

func TestAlternatives(t *testing.T) {
	for glob, want := range map[string]string{
		"a": "a", "{a,b}": "a b", "x{a,{b,c}}y": "xay xby xcy", "{a,b}/{c,}": "a/c a/ b/c b/",
		`\{a,b\}`: `\{a,b\}`, "[{,]{a}": "[{,]a", "{a": "{a", `{a\,b,c}`: `a\,b c`,
	} {
		if got := strings.Join(GlobAlternatives(glob), " "); got != want {
			t.Errorf("%s: got %q, want %q", glob, got, want)
		}
	}
}

func TestBracesPastTheBoundStay(t *testing.T) {
	got := GlobAlternatives(strings.Repeat("{a,b}", 40))
	want := strings.Repeat("a", 10) + strings.Repeat("{a,b}", 30)
	if len(got) != maxAlternatives || got[0] != want {
		t.Errorf("got %d alternatives, the first %s", len(got), got[0])
	}
}

func TestPrefixAndSample(t *testing.T) {
	for _, c := range []struct {
		glob, prefix string
		isWhole      bool
		sample       string
	}{
		{"web", "web", true, "web"},
		{`a\*b`, "a*b", true, "a*b"},
		{"web-*", "web-", false, "web-0"},
		{"[a-c]?/{x,y}", "", false, "00/x"},
	} {
		prefix, isWhole := GlobPrefix(c.glob)
		if prefix != c.prefix || isWhole != c.isWhole || GlobSample(c.glob) != c.sample {
			t.Errorf("%s: got %q, %v and %q", c.glob, prefix, isWhole, GlobSample(c.glob))
		}
	}
}
