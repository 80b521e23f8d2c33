package images

import (
	"cmp"
	"slices"
	"sync"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
)

// PlanOutput plans for an object that the merged policy has rewritten. Each image is taken as it
// stands. merged is that policy's plan, and is nil if it passed the object by.
func (rules *Rules) PlanOutput(r *object.Context, fields []locate.ImageField, merged *Plan) *Plan {
	p := &Plan{Rules: rules, Context: r, images: make([]image, len(fields))}
	reached := sync.OnceValue(merged.byPlace)
	for i := range fields {
		field, d := &fields[i], &p.images[i]
		// Any manifest can name a trigger, and on a cluster that has no triggers this image runs.
		if field.ManagedBy == locate.ManagedByTrigger && imageref.IsValid(field.Reference) {
			field.ManagedBy = ""
		}
		d.Decision = rules.AsWritten(Request{Field: field, Target: &r.SelectorTarget})
		if field.Suspicion != nil {
			d.reachedAs = decisionShownBy(field, reached()[placeOf(r, field)])
		} else if d.readings != nil && field.Form == guess.Whole {
			d.intent = p.ruleBehind(d.Decision)
		}
		d.isLeftOut = field.Guess != nil && reached()[placeOf(r, field)] == nil
		p.reportFault(d)
	}
	return p
}

// ruleBehind returns the rule that matches an image or may have produced it. That rule's mustMatch is then met.
func (p *Plan) ruleBehind(d Decision) *policy.ImageRule {
	p.chooseRule(&d)
	if d.ruleIndex == noRule {
		index := slices.IndexFunc(p.Policy.Images, func(rule policy.ImageRule) bool {
			return d.isResultOf(&rule) && p.Selects(&rule.Scope, d.Field.Container)
		})
		if index != noRule {
			p.takeRule(&d, index, d.routes)
		}
	}
	p.recordChoice(&d, p.usage)
	return d.Rule
}

// place is a field's path with the final repository of an image in it.
type place struct{ path, repository string }

func placeOf(r *object.Context, field *locate.ImageField) place {
	return place{r.Path(field.Node), wholeReference(field).Name()}
}

func (p *Plan) byPlace() map[place][]*Decision {
	decided := map[place][]*Decision{}
	for i := 0; p != nil && i < len(p.images); i++ {
		d := &p.images[i].Decision
		if d.Result == "" {
			continue
		}
		for _, node := range d.Field.Nodes() {
			key := place{p.Path(node), asRepository(d.Field, d.Result).Name()}
			decided[key] = append(decided[key], d)
		}
	}
	return decided
}

// decisionShownBy returns the decision whose tag and digest the suspect has, or nil.
func decisionShownBy(suspect *locate.ImageField, decisions []*Decision) *Decision {
	shown := wholeReference(suspect)
	for _, d := range decisions {
		if d.Field.Form != guess.Whole ||
			cmp.Or(shown.Tag, d.Ref.Tag) == d.Ref.Tag && cmp.Or(shown.Digest, d.Ref.Digest) == d.Ref.Digest {
			return d
		}
	}
	return nil
}

// floatsAsMeant is false where a later layer took the pull policy away from an enforced float rule.
func (d *image) floatsAsMeant() bool {
	rule := d.intent
	return rule != nil && rule.Mode() == policy.Float &&
		slices.Contains([]string{"", policy.Always, rule.PullPolicy}, d.pullPolicyInForce)
}

// Unsettled holds the paths of the images whose final form is unknown. Such a run either fails or writes no manifests.
// p may be nil.
func (p *Plan) Unsettled() (paths map[string]bool) {
	for i := 0; p != nil && i < len(p.images); i++ {
		if d := &p.images[i]; d.IsUnsettled {
			if paths == nil {
				paths = map[string]bool{}
			}
			paths[p.Path(d.Field.Node)] = true
		}
	}
	return paths
}
