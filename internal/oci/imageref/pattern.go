package imageref

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
)

const wildcards = "*?[{"

// Pattern matches a normalised repository, and optionally a tag.
type Pattern struct {
	// Written is the pattern as its author spelt it.
	Written string
	// choices has an entry for each alternative in braces, since each is normalised on its own.
	choices []choice
}

type choice struct {
	repository, tag *glob.Pattern
}

// ParsePattern reads repository[:tag]. In the repository * stays inside a path
// segment, ** crosses segments, and a lone * is everything.
func ParsePattern(text string) (Pattern, error) {
	p := Pattern{Written: text}
	var faults []error
	for _, alternative := range textmatch.GlobAlternatives(text) {
		c, err := parseChoice(alternative)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		p.choices = append(p.choices, c)
	}
	if faults == nil {
		return p, nil
	}
	// In a well-formed whole, an alternative such as that of a.io/{b,} only matches nothing.
	if _, err := parseChoice(text); err != nil {
		return Pattern{}, faults[0]
	}
	return p, nil
}

func parseChoice(text string) (choice, error) {
	r := Parse(text)
	_, path := SplitHost(r.Repository)
	switch {
	case strings.Contains(text, "@"):
		return choice{}, errors.New("a pattern matches a repository and a tag, not a digest")
	case strings.Contains(text, "://"):
		return choice{}, errors.New("a pattern has no URL scheme")
	case path == "" || strings.HasSuffix(path, "/"):
		return choice{}, errors.New("a pattern needs a repository; ** stands for any")
	case r.emptyTag:
		return choice{}, errors.New("the tag after the colon is empty")
	case path != strings.ToLower(path) || strings.ContainsAny(text, " \t\n"):
		return choice{}, errors.New("a repository has no upper-case letters or spaces, so this can never match")
	}
	var c choice
	var err error
	c.repository, err = glob.Compile(normalizePattern(r.Repository), '/')
	if err == nil && r.Tag != "" {
		c.tag, err = glob.Compile(r.Tag)
	}
	if err != nil {
		return choice{}, fmt.Errorf("malformed glob: %w", err)
	}
	return c, nil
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
	r := Parse(p.Written)
	return r.WithRepository(normalizePattern(r.Repository)).String()
}

// Repositories returns the normalised glob on the repository, for each alternative.
func (p Pattern) Repositories() []string {
	globs := make([]string, len(p.choices))
	for i, c := range p.choices {
		globs[i] = c.repository.String()
	}
	return globs
}

// Matches takes a normalised repository and a reference's EffectiveTag.
func (p Pattern) Matches(name, tag string) bool {
	return slices.ContainsFunc(p.choices, func(c choice) bool { return c.repository.Match(name) && c.matchesTag(tag) })
}

// Singles reports whether the pattern matches a repository by more than wildcards, which every image would fit.
func (p Pattern) Singles(name string) bool {
	says := func(part *glob.Pattern) bool { return part != nil && strings.Trim(part.String(), "*/") != "" }
	return slices.ContainsFunc(p.choices,
		func(c choice) bool { return c.repository.Match(name) && (says(c.repository) || says(c.tag)) })
}

// MatchesName ignores the pattern's tag.
func (p Pattern) MatchesName(name string) bool {
	return slices.ContainsFunc(p.choices, func(c choice) bool { return c.repository.Match(name) })
}

// MatchesTag ignores the pattern's repository. No tag pattern matches the empty tag.
func (p Pattern) MatchesTag(tag string) bool {
	return slices.ContainsFunc(p.choices, func(c choice) bool { return c.matchesTag(tag) })
}

func (c choice) matchesTag(tag string) bool { return c.tag == nil || tag != "" && c.tag.Match(tag) }

// HasAlternatives reports a pattern with braces.
func (p Pattern) HasAlternatives() bool { return strings.Contains(p.Written, "{") }

// WhyNeverMatches says which alternative of the pattern can never match and why, or is empty.
func (p Pattern) WhyNeverMatches() string {
	for _, alternative := range textmatch.GlobAlternatives(p.Written) {
		if cause := whyNeverMatches(alternative); cause != "" {
			return alternative + " " + cause
		}
	}
	return ""
}

func whyNeverMatches(text string) string {
	repository := Parse(text).Repository
	_, isLiteral := textmatch.GlobPrefix(repository)
	isOneSegment := !strings.Contains(repository, "/") && !strings.Contains(repository, "**") && repository != "*"
	switch {
	case strings.Contains(textmatch.GlobSample(text), ","):
		return "holds a comma; write a list, or put the alternatives in braces"
	case !IsValid(textmatch.GlobSample(text)):
		return "fits no valid reference; a pattern is a glob, not a regular expression"
	case isOneSegment && HasHost(textmatch.GlobSample(repository)+"/a"):
		return "names a registry and no repository; write " + text + "/**"
	case isOneSegment && !isLiteral:
		return "starts with no registry, and its wildcard cannot cross a slash; write **/" + text
	}
	return ""
}
