package images

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Each piece of advice here is whole: a user who follows it gets no further finding about that image.

const (
	inValues            = "set it in the chart's values"
	inValuesOrExemption = inValues + ", or exempt it from " + report.ImageUnreached
)

// waysToReach gives the entries that make a location of a suspect, or is empty if there is none.
func waysToReach(field *locate.ImageField) string {
	var ways []string
	if value := field.Suspicion.Discovery; value != "" {
		ways = append(ways, fmt.Sprintf("discover: [%s]", value))
	}
	if entry := field.Suspicion.Location; entry != nil {
		ways = append(ways, fmt.Sprintf("locations: [%s]", entry))
	}
	return strings.Join(ways, " or ")
}

// cure says what makes the policy hold for a suspect.
func (p *Plan) cure(d *image) string {
	field := d.Field
	ways := waysToReach(field)
	if ways == "" {
		return inValues
	}
	would := p.IfReached(d.Request)
	if field.Form == guess.Digest || would.routes == nil {
		return "add " + ways
	}
	var steps []followUp
	if would.isMirrored() {
		steps = p.afterMirroring(field, would.Route().Mirror.PullSecret)
	}
	// discover lets only a mirror reach a name that stands without its tag.
	lacksTag := field.Form != guess.Whole && (would.isChangedByRule() || p.needsSignature(d))
	switch {
	case lacksTag && field.Parts != nil:
		ways = fmt.Sprintf("locations: [%s]", field.Parts)
	case lacksTag && field.IsPossible():
		return inValues
	case lacksTag && would.isMirrored():
		steps = append(steps, followUp{"set its tag in the chart's values", report.ImageUnreached})
	case lacksTag:
		return "it has no tag here, so " + inValuesOrExemption
	case would.cannotFloat() && would.isMirrored():
		return would.floatAdvice() + ", and add " + ways + then(steps)
	case would.cannotFloat():
		return "it has no tag to float on, so " + would.floatAdvice()
	}
	return "add " + ways + then(steps)
}

// cureOutside says what brings an image, or a suspect, into allowedRegistries.
func (p *Plan) cureOutside(d *image) string {
	advice := "add its registry to that list, or add a mirror for it"
	if d.Field.Suspicion == nil || d.reachedAs != nil {
		return advice + p.andItsOtherUses(d) + then(p.afterMirroring(d.Field, ""))
	}
	switch would := p.IfReached(d.Request); {
	case would.isMirrored():
		return "to mirror it, " + p.cure(d)
	case waysToReach(d.Field) == "":
		return "add its registry to that list, or " + inValues
	// A new mirror is for every suspect of that registry, and would have a note for each that it misses.
	case d.Field.Suspicion.Discovery != "":
		advice += " and discover: [all]"
	default:
		advice += " and " + waysToReach(d.Field)
	}
	return advice + then(p.afterMirroring(d.Field, ""))
}

// followUp is what is left to the user once an entry is in the policy, and the check that would say so.
type followUp struct{ task, check string }

// afterMirroring takes the mirror's pull secret, which may be empty.
func (p *Plan) afterMirroring(field *locate.ImageField, secret string) (steps []followUp) {
	if field.IsPrefixSetting() {
		steps = append(steps,
			followUp{"check what its program pulls, since only a prefix moves", report.PartialRewrite})
	}
	if secret != "" && lacksSecretList(field) {
		steps = append(steps,
			followUp{"give " + secret + " to the ServiceAccount of the pods that pull it", report.PullSecret})
	}
	return slices.DeleteFunc(steps, func(step followUp) bool { return !p.WouldNote(step.check, field.At) })
}

func then(steps []followUp) string {
	if len(steps) == 0 {
		return ""
	}
	var tasks, checks []string
	for _, step := range steps {
		tasks = append(tasks, step.task)
		checks = append(checks, step.check)
	}
	return fmt.Sprintf("; then %s, and exempt it from %s", strings.Join(tasks, ", "), strings.Join(checks, " and "))
}

// andItsOtherUses completes the advice for a new entry, if the object also has the image where that would not reach.
func (p *Plan) andItsOtherUses(d *image) string {
	if p.discoveries == nil {
		p.discoveries = discoveriesByName(p.images)
	}
	values := p.discoveries[d.Written.Name()]
	if values == nil {
		return ""
	}
	return fmt.Sprintf(", with discover: [%s] for its other uses", strings.Join(values, ", "))
}

// discoveriesByName gives each suspected repository the sorted values of discover that reach it. It is never nil.
func discoveriesByName(images []image) map[string][]string {
	byName := map[string][]string{}
	for i := range images {
		field := images[i].Field
		if field.Suspicion == nil || field.Suspicion.Discovery == "" || field.Form != guess.Whole {
			continue
		}
		name, value := wholeReference(field).Name(), string(field.Suspicion.Discovery)
		if at, isKnown := slices.BinarySearch(byName[name], value); !isKnown {
			byName[name] = slices.Insert(byName[name], at, value)
		}
	}
	return byName
}

// ownRule gives a rule for just this image. Rules go by the name before the mirror, which a message may not show.
func (d *Decision) ownRule(keys string) string {
	return fmt.Sprintf("put {match: %s, %s} first under images", yamledit.Quote(d.readings[0].Source), keys)
}

// pinAdvice says how an image gets a digest.
func (p *Plan) pinAdvice(d *image) string {
	switch rule := d.Rule; {
	case p.bypass != nil:
		return "set a digest in the chart's values, since no rule reaches it here"
	case d.Field.ChangesTag:
		return "state its digest in a rule, since its operator changes its tag"
	// A new rule would hide what this one does to the name.
	case rule != nil && (rule.Tag != "" || rule.Repository != "" || rule.Track != nil):
		return fmt.Sprintf("give the rule at %s mode: pin", rule.Origin)
	case d.Written.Digest != "":
		return d.ownRule("mode: pin, chartDigest: replace") + p.andItsOtherUses(d)
	}
	return d.ownRule("mode: pin") + p.andItsOtherUses(d)
}

// floatAdvice is for an image that cannot float. A tag is no advice for a rule that matches other images too.
func (d *Decision) floatAdvice() string {
	if len(d.Rule.Match) == 1 && imageref.IsRepository(d.Rule.Match[0].Written) {
		return fmt.Sprintf("give the rule at %s a tag", d.Rule.Origin)
	}
	return d.ownRule("mode: keep")
}
