package images

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// renames holds each repository that a run has given another name. It is safe for concurrent use.
type renames struct {
	sync.Mutex
	// first holds the earliest place of each, so that the result does not depend on the workers' order.
	first map[renaming]renamed
}

type renaming struct{ from, to string }

type renamed struct {
	place report.Place
	// spelling is the new name as the output has it.
	spelling string
	// rule is nil where a mirror alone changes the name.
	rule  *policy.ImageRule
	cause policy.Origin
}

func comparePlaces(a, b report.Place) int {
	return cmp.Or(cmp.Compare(a.Release, b.Release), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path))
}

func (p *Plan) recordRename(d *image) {
	if d.Result == "" || d.Ref.Repository == d.Written.Repository && !d.Route().Moves() {
		return
	}
	result := asRepository(d.Field, d.Result)
	key := renaming{from: d.Written.Name(), to: result.Name()}
	if key.from == key.to || p.HidesValue(d.Field.Node) || !p.WouldNote(report.ImageCollision, d.Field.At) {
		return
	}
	next := renamed{place: p.Place(d.Field.At), spelling: result.Repository}
	if d.Ref.Repository != d.Written.Repository {
		next.rule = d.Rule
		next.cause = d.Rule.OriginOf("repository")
	} else {
		next.cause = d.Route().Mirror.Origin
	}
	p.renames.add(key, next)
}

func (r *renames) add(key renaming, next renamed) {
	r.Lock()
	defer r.Unlock()
	if r.first == nil {
		r.first = map[renaming]renamed{}
	}
	if earlier, isKnown := r.first[key]; !isKnown || comparePlaces(next.place, earlier.place) < 0 {
		r.first[key] = next
	}
}

// Collisions reports each repository that ends up with the name that another one got.
func (rules *Rules) Collisions() (findings []report.Finding) {
	all := rules.renames.first
	keys := slices.SortedFunc(maps.Keys(all),
		func(a, b renaming) int { return comparePlaces(all[a].place, all[b].place) })
	severity := rules.policy.Severity(report.ImageCollision)
	firstSource := map[string]string{}
	for _, key := range keys {
		other, isTaken := firstSource[key.to]
		if !isTaken {
			firstSource[key.to] = key.from
			continue
		}
		findings = append(findings, report.Finding{
			Check: report.ImageCollision, Severity: severity, Message: key.collision(other, all[key]),
			Place: all[key].place,
		})
	}
	return findings
}

func (r renaming) collision(other string, how renamed) string {
	cure := fmt.Sprintf("give the mirror at %s a path of its own for each source, such as one with %s", how.cause,
		policy.RegistryVariable)
	if how.rule != nil {
		cure = fmt.Sprintf("repository at %s replaces the whole name, so use mirrors to replace only its start",
			how.cause)
	}
	message := fmt.Sprintf("the repositories %s and %s both become %s; %s", other, r.from, how.spelling, cure)
	return strings.ReplaceAll(message, anyName, "")
}
