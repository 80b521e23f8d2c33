package pipeline

import (
	"path/filepath"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// matchScope is the parts over which a policy's entries must find something: one that
// the plugin renders alone, or else all the others. It has the options and the rules of its first.
type matchScope struct {
	*run
	objects          int
	matched, inHooks map[*policy.Scope]bool
	// Either says that objects are missing, which any entry may have matched.
	isUnreadable, lacksRelease bool
}

func newMatchScope(first *run) *matchScope {
	return &matchScope{run: first, matched: map[*policy.Scope]bool{}, inHooks: map[*policy.Scope]bool{}}
}

func (s *matchScope) add(r *run) {
	if r != s.run {
		s.rules.Absorb(r.rules)
	}
	for i := range r.tasks {
		t := &r.tasks[i]
		s.objects += int(t.objects)
		s.lacksRelease = s.lacksRelease || t.lacksRelease
		for _, scope := range t.matched {
			if t.isLeftHook {
				s.inHooks[scope] = true
			} else {
				s.matched[scope] = true
			}
		}
	}
}

// checkScopes reports on the policies' entries, and on what no single object shows.
func (result *Result) checkScopes(scopes []*matchScope) {
	idle := idleEntries{}
	unmatched, unused := make([][]report.Finding, len(scopes)), make([][]report.Finding, len(scopes))
	for i, s := range scopes {
		if s.objects > 0 && !s.isUnreadable && !s.lacksRelease {
			unmatched[i] = s.unmatchedEntries(s.matched, s.inHooks)
			unused[i] = unusedEntries(s.Policy, s.rules, s.matched, s.inHooks)
		}
		idle.add(s.Policy, slices.Concat(unmatched[i], unused[i]))
	}
	for i, s := range scopes {
		switch {
		case s.isUnreadable:
		case s.objects == 0 && s.refusesEmpty():
			result.Add(s.noObjects())
		case s.Sidecar == "":
			result.Add(idle.everywhere(unmatched[i])...)
		default:
			for _, f := range unmatched[i] {
				f.Release = s.Sidecar
				result.Add(f)
			}
		}
		if !s.isUnreadable {
			result.Add(s.rules.Collisions()...)
			result.Add(s.rules.TablesOfVersions()...)
		}
		result.Add(idle.everywhere(unused[i])...)
	}
}

func (s *matchScope) noObjects() report.Finding {
	message := "the input has no objects; the command that made it probably failed (--allow-empty accepts this)"
	if s.Sidecar != "" {
		message = "the app renders no objects, which the plugin refuses (--allow-empty accepts this)"
	}
	return report.Finding{
		Check: report.NoObjects, Severity: report.Error, Message: message, Place: report.Place{Release: s.Sidecar},
	}
}

// idleEntries counts, for a policy file, the scopes that have it as a layer, and
// for a finding about one of its entries, the scopes that give that finding.
type idleEntries map[idleEntry]int

// idleEntry has only file set where it stands for the file.
type idleEntry struct {
	file, check string
	line        int
}

func idleEntryAt(file, check string, line int) idleEntry {
	// The command line and an app may spell one file differently.
	if absolute, err := filepath.Abs(file); err == nil {
		file = absolute
	}
	return idleEntry{file, check, line}
}

func (counts idleEntries) add(p *policy.Policy, findings []report.Finding) {
	seen := map[idleEntry]bool{}
	for _, layer := range p.Layers {
		seen[idleEntryAt(layer.Name, "", 0)] = true
	}
	for _, f := range findings {
		seen[idleEntryAt(f.File, f.Check, f.Line)] = true
	}
	for entry := range seen {
		counts[entry]++
	}
}

// everywhere keeps the findings that every scope with their file gives, and gives each only to the first that asks.
func (counts idleEntries) everywhere(findings []report.Finding) (kept []report.Finding) {
	var taken []idleEntry
	for _, f := range findings {
		entry := idleEntryAt(f.File, f.Check, f.Line)
		if counts[entry] >= counts[idleEntry{file: entry.file}] {
			kept = append(kept, f)
			taken = append(taken, entry)
		}
	}
	for _, entry := range taken {
		delete(counts, entry)
	}
	return kept
}
