package imageref

import (
	"strings"
	"testing"

	"github.com/distribution/reference"
)

var someDigest = "sha256:" + strings.Repeat("a", 64)

func TestParse(t *testing.T) {
	for text, want := range map[string][3]string{
		"redis":                           {"docker.io/library/redis", "latest", ""},
		"index.docker.io/library/redis:7": {"docker.io/library/redis", "7", ""},
		"bitnami/redis":                   {"docker.io/bitnami/redis", "latest", ""},
		"reg.example:5000/a":              {"reg.example:5000/a", "latest", ""},
		"Reg.Example:5000/a:1":            {"reg.example:5000/a", "1", ""},
		"localhost/a":                     {"localhost/a", "latest", ""},
		"a:1@" + someDigest:               {"docker.io/library/a", "1", someDigest},
		"a@" + someDigest:                 {"docker.io/library/a", "", someDigest},
	} {
		r := Parse(text)
		if got := [3]string{r.Name(), r.EffectiveTag(), r.Digest}; got != want || Check(text) != nil {
			t.Errorf("%s: got %q, %v; want %q", text, got, Check(text), want)
		}
	}
}

func TestCheckGivesTheLikelyCause(t *testing.T) {
	for text, want := range map[string]string{
		"": "is empty", ":cpu-latest": "no repository", "ghcr.io/:1": "no repository", "/a:1": "empty registry",
		"a:": "empty tag", "a:1@": "empty digest", "a:%!s(<nil>)": "nil", "a:<no value>": "nil",
		"a:2.0260115e+07": "number", "a:%!s(float64=1.1)": "number", "r.io//a": "empty path segment",
		"a:1:2": "two tags", "a:feature/x": "invalid tag", "a:1+b": "invalid tag", "r.io/App": "upper-case",
		"a@sha256:12": "malformed digest", "https://r.io/a": "URL", "a:1\n": "line break", " a": "white space",
		"${IMAGE}": "placeholder", "a-": "kubelet",
	} {
		if err := Check(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, image string
		want           bool
	}{
		{"redis", "index.docker.io/library/redis:7", true}, {"docker.io/redis", "redis", true},
		{"redis", "bitnami/redis", false}, {"*", "a.io/b/c", true}, {"*:1.*", "a.io/b/c:1.2", true},
		{"a.io/*", "a.io/b", true}, {"a.io/*", "a.io/b/c", false}, {"a.io/**", "a.io/b/c", true},
		{"docker.io/**", "bitnami/redis", true}, {"docker.io/*", "redis", true}, {"bitnami/*", "bitnami/redis", true},
		{"**/redis", "redis", true}, {"*/redis", "redis", false}, {"a.io:5000/*", "a.io:5000/b:1", true},
		{"**:latest", "a", true}, {"**:latest", "a:1", false}, {"**:*", "a@" + someDigest, false}, {"a", "a@" + someDigest, true},
	} {
		p, err := ParsePattern(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		if r := Parse(c.image); p.Matches(r.Name(), r.EffectiveTag()) != c.want {
			t.Errorf("%s on %s: want %v", c.pattern, c.image, c.want)
		}
	}
}

func FuzzReference(f *testing.F) {
	for _, seed := range []string{"redis", "r.io:5000/a/b:1@" + someDigest, ":x", "[::1]:5/a:", "**/a:{1,2}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := Parse(text)
		if r.String() != text {
			t.Fatalf("%q came back as %q", text, r)
		}
		named, err := reference.ParseNormalizedNamed(text)
		if (err == nil) != (Check(text) == nil) {
			t.Fatalf("%q: the kubelet says %v", text, err)
		}
		p, patternErr := ParsePattern(r.WithDigest("").String())
		if err != nil || r.Repository != strings.ToLower(r.Repository) || strings.Contains(text, "[") {
			return
		}
		// A name such as my_host.io/a is valid only as a path, which the kubelet's parser then calls hostless.
		if reference.Domain(named) != "" && r.Name() != named.Name() {
			t.Fatalf("%q is named %q, by the kubelet %q", text, r.Name(), named.Name())
		}
		if patternErr != nil || !p.Matches(r.Name(), r.EffectiveTag()) {
			t.Fatalf("%q does not match itself: %v", text, patternErr)
		}
	})
}
