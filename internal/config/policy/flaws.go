package policy

import (
	"cmp"
	"strings"
)

// Flaw is a pattern or selector that can never match.
type Flaw struct {
	// Section is the policy's key that the entry stands under.
	Section string
	Origin  Origin
	Cause   string
}

// Flaws lists the entries that load, but cannot do what their author meant.
// Image rules are left out: each has Flaw, to be weighed against what it decided.
func (p *Policy) Flaws() []Flaw {
	var flaws []Flaw
	add := func(section string, scope *Scope, ownCause string) {
		cause := cmp.Or(ownCause, scope.Select.Flaw())
		if cause != "" {
			flaws = append(flaws, Flaw{section, scope.Origin, cause})
		}
	}
	for i := range p.Locations {
		add("locations", &p.Locations[i].Scope, p.Locations[i].flaw())
	}
	for i := range p.Jobs {
		add("jobs", &p.Jobs[i].Scope, p.Jobs[i].flaw())
	}
	for i := range p.Require {
		add("require", &p.Require[i].Scope, "")
	}
	for i := range p.Exempt {
		add("exempt", &p.Exempt[i].Scope, "")
	}
	for _, entry := range p.Signatures {
		add("signatures", &entry.Scope, entry.Match.Flaw())
	}
	if p.Enforced != nil {
		for i := range p.Enforced.Alone.Require {
			add("require", &p.Enforced.Alone.Require[i].Scope, "")
		}
	}
	return flaws
}

// Flaw says which part of the rule can never match and why, or is empty.
func (r *ImageRule) Flaw() string {
	return cmp.Or(r.Match.Flaw(), r.Select.Flaw())
}

func (l *Location) flaw() string {
	variableFlaw := l.Env.Whole.Flaw("variable", func(name string) string {
		if name == "" || strings.ContainsAny(name, "=,") {
			return "is not the name of a variable"
		}
		return ""
	})
	flagFlaw := l.Arg.Flaw("flag", func(flag string) string {
		switch {
		case strings.ContainsAny(flag, "= ,"):
			return "is not a flag's name alone"
		// A sample has 0 for a wildcard, which may be the dashes.
		case !strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "0"):
			return "lacks its dashes"
		}
		return ""
	})
	return cmp.Or(variableFlaw, flagFlaw)
}

func (r *JobRule) flaw() string {
	selectsJobs := r.Select.MatchesType("batch", "Job") || r.Select.MatchesType("batch", "CronJob")
	if selectsJobs || r.Select.Flaw() != "" {
		return ""
	}
	return "it applies only to Job and CronJob of the group batch, and selects neither"
}
