package policy

import (
	"cmp"
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// Unmatchable is a pattern or selector that can never match.
type Unmatchable struct {
	// Section is the policy's key that the entry stands under.
	Section string
	Origin  Origin
	Cause   string
	// IsMatch is set where the fault is in the entry's match, and not in its selector.
	IsMatch bool
}

// UnmatchableEntries lists the entries that load, but cannot do what their author meant.
// Image rules are left out: one that decided an image can match, however odd it looks.
func (p *Policy) UnmatchableEntries() []Unmatchable {
	var entries []Unmatchable
	add := func(section string, scope *Scope, ownCause string) {
		cause := cmp.Or(ownCause, scope.Select.WhyNeverMatches())
		if cause != "" {
			entries = append(entries, Unmatchable{Section: section, Origin: scope.Origin, Cause: cause})
		}
	}
	addMatch := func(section string, origin Origin, match imageref.Patterns) {
		if cause := match.WhyNeverMatches(); cause != "" {
			entries = append(entries, Unmatchable{Section: section, Origin: origin, Cause: cause, IsMatch: true})
		}
	}
	for i := range p.Locations {
		add("locations", &p.Locations[i].Scope, p.Locations[i].whyNeverMatches())
	}
	for i := range p.Jobs {
		add("jobs", &p.Jobs[i].Scope, p.Jobs[i].whyNeverMatches())
	}
	for i := range p.Require {
		add("require", &p.Require[i].Scope, "")
	}
	for i := range p.Exempt {
		add("exempt", &p.Exempt[i].Scope, "")
	}
	for _, entry := range p.Signatures {
		addMatch("signatures", entry.Origin, entry.Match)
	}
	for _, entry := range p.Deny {
		addMatch("deny", entry.Origin, entry.Match)
	}
	if p.Enforced != nil {
		for i := range p.Enforced.Alone.Require {
			add("require", &p.Enforced.Alone.Require[i].Scope, "")
		}
	}
	return entries
}

// Unmatchable has no cause unless a part of the rule can never match.
func (r *ImageRule) Unmatchable() Unmatchable {
	inMatch := r.Match.WhyNeverMatches()
	return Unmatchable{
		Section: "images", Origin: r.Origin, Cause: cmp.Or(inMatch, r.Select.WhyNeverMatches()), IsMatch: inMatch != "",
	}
}

func (l *Location) whyNeverMatches() string {
	variableMismatch := l.Env.Whole.WhyNeverMatches("variable", func(name string) string {
		if name == "" || strings.ContainsAny(name, "=,") {
			return "is not the name of a variable"
		}
		return ""
	})
	flagMismatch := l.Arg.WhyNeverMatches("flag", func(flag string) string {
		switch {
		case strings.ContainsAny(flag, "= ,"):
			return "is not a flag's name alone"
		// A sample has 0 for a wildcard, which may be the dashes.
		case !strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "0"):
			return "lacks its dashes"
		}
		return ""
	})
	return cmp.Or(variableMismatch, flagMismatch)
}

func (r *JobRule) whyNeverMatches() string {
	selectsJobs := r.Select.MatchesType("batch", "Job") || r.Select.MatchesType("batch", "CronJob")
	if selectsJobs || r.Select.WhyNeverMatches() != "" {
		return ""
	}
	return "it applies only to Job and CronJob of the group batch, and selects neither"
}
