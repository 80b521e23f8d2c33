package manifest

import (
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

func sample(t testing.TB) *yamledit.Node {
	t.Helper()
	root, err := yamledit.ParseFile([]byte(`{l: [{name: a, v: 1}, {name: b.c, v: 2}, {name: d}], m: {x: {v: 3}, z: {v: 4}}, "k.y": 5}`))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestFollow(t *testing.T) {
	for text, want := range map[string]string{
		"m.x.v": "3 /", "l[].v": "1 2 / l[2].v", "l[1].v": "2 /", "l[7].v": "/ l[7]", "l[name=b.c].v": "2 /",
		`l[name="a"].v`: "1 /", "l[name=q].v": "/ l", "m.*.v": "3 4 /", `["k.y"]`: "5 /", `['k.y']`: "5 /",
		"m.{z,x}.v": "4 3 /", "m.**.v": "3 4 /", "m.**.q": "/ m", "m.*.**.v": "3 4 /", "l[].**.v": "1 2 / l[2]", "m[]": "/ m",
	} {
		p, err := ParsePath(text)
		if err != nil {
			t.Fatal(err)
		}
		found, deadEnds := p.Follow(sample(t))
		var got []string
		for _, n := range found {
			got = append(got, n.Text())
		}
		got = append(got, "/")
		for _, n := range deadEnds {
			got = append(got, n.PathFrom(nil))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestMalformedPaths(t *testing.T) {
	for _, text := range []string{"", ".a", "a.", "a..b", "a[", "a[x]", "a[-1]", "a[name=]", "a[k==v]", `a["b]`, "a]", "a b", "a.{}", "a.{b", "a.*b", "a.**.b.**.c", "a[]b"} {
		if _, err := ParsePath(text); err == nil || !strings.Contains(err.Error(), "at character") {
			t.Errorf("%q: got %v, want an error with its place", text, err)
		}
	}
}

// FuzzPath holds that the path printed for a found node leads back to that node alone.
func FuzzPath(f *testing.F) {
	for _, seed := range []string{"l[].v", "m.*.v", `["k.y"]`, "l[name=a].v", "m.**.{v,x}", "l[0]"} {
		f.Add(seed)
	}
	root := sample(f)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := ParsePath(text)
		if err != nil {
			return
		}
		for _, n := range p.Find(root) {
			printed, err := ParsePath(n.PathFrom(nil))
			if err != nil {
				t.Fatal(err)
			}
			if again := printed.Find(root); len(again) != 1 || again[0].PathFrom(nil) != n.PathFrom(nil) {
				t.Fatalf("%s does not lead back to its node", printed)
			}
		}
	})
}
