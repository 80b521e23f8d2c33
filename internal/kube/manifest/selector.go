package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
)

// Globs matches a text if any of its patterns does. Nil matches everything.
type Globs []*glob.Pattern

// Match reports whether text is matched.
func (g Globs) Match(text string) bool {
	return g == nil || slices.ContainsFunc(g, func(p *glob.Pattern) bool { return p.Match(text) })
}

// Names reports whether text is one of the patterns or of their alternatives in braces, letter for letter.
func (g Globs) Names(text string) bool { return slices.Contains(g.alternatives(), text) }

func (g Globs) alternatives() []string {
	var all []string
	for _, pattern := range g {
		all = append(all, textmatch.GlobAlternatives(pattern.String())...)
	}
	return all
}

// mayMatchLonger reports whether some text that starts with prefix may be matched.
func (g Globs) mayMatchLonger(prefix string) bool {
	return slices.ContainsFunc(g.alternatives(), func(alternative string) bool {
		literal, isWhole := textmatch.GlobPrefix(alternative)
		return strings.HasPrefix(literal, prefix) || !isWhole && strings.HasPrefix(prefix, literal)
	})
}

// String is the same for the same patterns in any order.
func (g Globs) String() string {
	texts := make([]string, len(g))
	for i, p := range g {
		texts[i] = p.String()
	}
	slices.Sort(texts)
	return fmt.Sprintf("%q", texts)
}

// Selector chooses objects, or containers in them. All its parts must hold.
type Selector struct {
	// Group and Kind hold lower-case patterns.
	Group, Kind                Globs
	Name, Namespace, Container Globs
	Labels                     map[string]Globs
}

// Verdict is a selector's answer.
type Verdict int

// A selector cannot answer when all that is left to compare is a namespace that
// is unknown, or the part of a name that an earlier run cut off.
const (
	NotSelected Verdict = iota
	Selected
	NamespaceUnknown
	NameUnknown
)

// MatchesType compares only group and kind.
func (s *Selector) MatchesType(group, kind string) bool {
	return (s.Kind == nil || s.Kind.Match(strings.ToLower(kind))) &&
		(s.Group.Match(group) || group == "" && s.Group.Names("core"))
}

// Match says whether the selector chooses o. A container key must match one of containers.
func (s *Selector) Match(o *SelectorTarget, containers ...string) Verdict {
	if s.Name.Match(o.Name) || o.Former.Text != "" && s.Name.Match(o.Former.Text) {
		return s.matchApartFromName(o, containers)
	}
	if o.Former.Start != "" && s.Name.mayMatchLonger(o.Former.Start) &&
		s.matchApartFromName(o, containers) == Selected {
		return NameUnknown
	}
	return NotSelected
}

func (s *Selector) matchApartFromName(o *SelectorTarget, containers []string) Verdict {
	if !s.MatchesType(o.Group, o.Kind) {
		return NotSelected
	}
	if s.Container != nil && !slices.ContainsFunc(containers,
		func(name string) bool { return name != "" && s.Container.Match(name) }) {
		return NotSelected
	}
	for key, want := range s.Labels {
		label := o.Metadata.Get("labels", key)
		isMet := label.Exists() && want.Match(label.Text()) || !label.Exists() && o.MayHaveMoreLabels
		if !isMet {
			return NotSelected
		}
	}
	switch {
	case s.Namespace == nil, o.Namespace != "" && s.Namespace.Match(o.Namespace):
		return Selected
	case o.Namespace == "" && !o.IsClusterWide():
		return NamespaceUnknown
	}
	return NotSelected
}

// SelectsAll reports a selector that states nothing.
func (s *Selector) SelectsAll() bool { return s.String() == new(Selector).String() }

// String is the same for selectors that say the same.
func (s *Selector) String() string {
	return fmt.Sprint(s.Group, s.Kind, s.Name, s.Namespace, s.Container, s.Labels)
}
