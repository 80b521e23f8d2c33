package images

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// isInTable reports a guessed image that is an entry of an operator's table of versions.
func (dc *Decider) isInTable(field *locate.ImageField) bool {
	return field.Guess != nil && (field.Guess.IsInTable || dc.Guessed != nil && dc.Guessed().HasSeveral(field))
}

// keepOwnTag narrows the decision's rule to what an entry of a table of versions can take.
func (dc *Decider) keepOwnTag(d *Decision) {
	rule, tag := d.Rule, d.Written.Tag
	if d.Field.Guess == nil {
		return
	}
	retags := rule.Track != nil || rule.Tag != "" && rule.Tag != tag || rule.Tag == "" && rule.Digest != ""
	// Only such a rule, or the advice for an image without a tag, is worth a look at the whole input.
	d.isInTable = (retags || d.Written.IsDigestOnly()) && dc.isInTable(d.Field)
	if d.isInTable && retags {
		d.Rule, d.Note = rule.ForOwnTag(tag), tableNote
	}
	if d.Field.Guess.TakesNoDigest && rule.Mode() == policy.Pin {
		d.Rule, d.Note = d.Rule.WithoutPin(), tableNote
	}
}

const tableNote = "table of versions"

// tables holds, for each repository, the entries that a run has kept from a rule. It is safe for concurrent use.
type tables struct {
	sync.Mutex
	byRepository map[string]table
}

type table struct {
	// place is the earliest, so that the result does not depend on the workers' order. The rule is that place's.
	place         report.Place
	rule          policy.Origin
	takesNoDigest bool
	// locations are the entries that would name its images.
	locations []string
}

func (p *Plan) recordTable(d *image) {
	if d.Note != tableNote || p.HidesValue(d.Field.Node) || !p.WouldNote(report.PartialRewrite, d.Field.At) {
		return
	}
	next := table{place: p.Place(d.Field.At), rule: d.Rule.Origin, takesNoDigest: d.Field.Guess.TakesNoDigest}
	if entry := d.Field.Guess.TableEntry(p.Object); entry != nil {
		next.locations = []string{entry.String()}
	}
	p.tables.add(d.Written.Name(), next)
}

func (all *tables) add(repository string, next table) {
	all.Lock()
	defer all.Unlock()
	if all.byRepository == nil {
		all.byRepository = map[string]table{}
	}
	merged, isKnown := all.byRepository[repository]
	locations := merged.locations
	if !isKnown || comparePlaces(next.place, merged.place) < 0 {
		merged = next
	}
	for _, entry := range next.locations {
		if at, isListed := slices.BinarySearch(locations, entry); !isListed {
			locations = slices.Insert(locations, at, entry)
		}
	}
	merged.locations = locations
	all.byRepository[repository] = merged
}

// TablesOfVersions gives one finding for each repository whose table a rule would have changed.
func (rules *Rules) TablesOfVersions() (findings []report.Finding) {
	all := rules.tables.byRepository
	for _, repository := range slices.Sorted(maps.Keys(all)) {
		findings = append(findings, report.Finding{
			Check: report.PartialRewrite, Severity: rules.policy.Severity(report.PartialRewrite),
			Message: all[repository].describe(repository), Place: all[repository].place,
		})
	}
	return findings
}

func (t table) describe(repository string) string {
	message := fmt.Sprintf("the images of %s here are a table of versions, "+
		"so each keeps its own tag under the rule at %s", repository, t.rule)
	if t.takesNoDigest {
		message += ", and gets no digest, which would hide its version from the operator"
	}
	if t.locations == nil {
		return message + "; to change one, set it in the chart's values"
	}
	return message + "; to apply the whole rule to them, add locations: [" + strings.Join(t.locations, ", ") + "]"
}
