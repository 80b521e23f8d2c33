package imageref

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gobwas/glob"
)

const wildcards = "*?[{"

// Pattern matches a normalised repository, and optionally a tag.
type Pattern struct {
	repository, tag *glob.Pattern
}

// ParsePattern reads repository[:tag]. In the repository * stays inside a path
// segment, ** crosses segments, and a lone * is everything.
func ParsePattern(text string) (Pattern, error) {
	r := Parse(text)
	_, path := SplitHost(r.Repository)
	switch {
	case strings.Contains(text, "@"):
		return Pattern{}, errors.New("a pattern matches a repository and a tag, not a digest")
	case strings.Contains(text, "://"):
		return Pattern{}, errors.New("a pattern has no URL scheme")
	case path == "" || strings.HasSuffix(path, "/"):
		return Pattern{}, errors.New("a pattern needs a repository; ** stands for any")
	case r.emptyTag:
		return Pattern{}, errors.New("the tag after the colon is empty")
	case path != strings.ToLower(path) || strings.ContainsAny(text, " \t\n"):
		return Pattern{}, errors.New("a repository has no upper-case letters or spaces, so this can never match")
	}
	var p Pattern
	var err error
	if p.repository, err = glob.Compile(normalizePattern(r.Repository), '/'); err == nil && r.Tag != "" {
		p.tag, err = glob.Compile(r.Tag)
	}
	if err != nil {
		return Pattern{}, fmt.Errorf("malformed glob: %w", err)
	}
	return p, nil
}

func normalizePattern(repository string) string {
	first, _, _ := strings.Cut(repository, "/")
	switch {
	case repository == "*":
		return "**"
	case strings.ContainsAny(first, wildcards):
		return repository
	case strings.Contains(repository, "**"):
		return NormalizePrefix(repository)
	}
	return Normalize(repository)
}

// String is the same for patterns that differ only in spelling.
func (p Pattern) String() string {
	if p.tag == nil {
		return p.repository.String()
	}
	return p.repository.String() + ":" + p.tag.String()
}

// Matches takes a normalised repository and a reference's EffectiveTag.
func (p Pattern) Matches(name, tag string) bool { return p.MatchesName(name) && p.MatchesTag(tag) }

// MatchesName ignores the pattern's tag.
func (p Pattern) MatchesName(name string) bool { return p.repository.Match(name) }

// MatchesTag ignores the pattern's repository. No tag pattern matches the empty tag.
func (p Pattern) MatchesTag(tag string) bool { return p.tag == nil || tag != "" && p.tag.Match(tag) }
