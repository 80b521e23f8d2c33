package lock

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

func TestMendingKeepsWhatEachSideHasChanged(t *testing.T) {
	// In a word such as a1, the letter is the repository and the digit its digest.
	lines := func(words string) (text string) {
		for word := range strings.FieldsSeq(words) {
			text += fmt.Sprintf("  r.example/%s:1: %s\n", word[:1], testkit.Digest(word[1:]))
		}
		return text
	}
	for _, c := range []struct{ base, ours, theirs, want, fault string }{
		{base: "a1 b1", ours: "a2 b1", theirs: "a1 b2", want: "a2 b2"},
		{ours: "a1", theirs: "b1", want: "a1 b1"},
		{ours: "a2", theirs: "a2 b1", want: "a2 b1"},
		{base: "a1 b1", ours: "b1", theirs: "a1 b2", want: "b2"},
		{base: "a1 b1", ours: "a1 b2", theirs: "b1", want: "b2"},
		{base: "a1", ours: "", theirs: "a2", want: "a2"},
		{base: "a1", ours: "a2", theirs: "", want: "a2"},
		{base: "a1", ours: "a2", theirs: "a3", fault: "one side has"},
		{ours: "a2 b1", theirs: "a1 b2", fault: "one side has"},
		{ours: "a1 a2", theirs: "b1", fault: "given twice"},
	} {
		text := header + "<<<<<<< HEAD\n" + lines(c.ours) + "=======\n" + lines(c.theirs) + ">>>>>>> other\n"
		want, err := parse([]byte(header + lines(c.want)))
		testkit.Must(t, err)
		for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
			got, err := mend([]byte(text), []byte(header+lines(c.base)))
			if (err != nil) != (c.fault != "") || !strings.Contains(fmt.Sprint(err), c.fault) || !maps.Equal(got, want) {
				t.Errorf("%+v: got %v, %v", c, got, err)
			}
		}
	}
}

// FuzzMend wants the result to be a lock file.
func FuzzMend(f *testing.F) {
	entry := "  r.example/a:1: " + digestA + "\n"
	f.Add(header+"<<<<<<< a\n"+entry+"||||||| b\n"+entry+"=======\ntracks:\n  r.example/a 1.*: 1.2@"+digestB+"\n>>>>>>> c\n", entry)
	f.Add(header+"<<<<<<< a\n<<<<<<< b\n=======\n", "")
	f.Fuzz(func(t *testing.T, text, ancestor string) {
		entries, err := mend([]byte(text), []byte(ancestor))
		if err != nil {
			return
		}
		if again, err := parse(entries.format()); err != nil || !maps.Equal(again, entries) {
			t.Fatalf("%v reads back as %v, %v", entries, again, err)
		}
	})
}
