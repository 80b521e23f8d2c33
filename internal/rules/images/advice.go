package images

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Each piece of advice here is whole: a user who follows it gets no further finding about that image.
// It ends in text to paste, which is an exemption where nothing else in the policy can help.

const inValues = "set it in the chart's values"

// orExempt completes a cure that lies outside the policy.
func (p *Plan) orExempt(d *image, cure string) string {
	// The message about a value that may be no image offers an exemption of its own.
	if d.Field.IsPossible() {
		return cure
	}
	return cure + ", or add " + p.exemption(d.Field)
}

func (p *Plan) exemption(field *locate.ImageField) string {
	return fmt.Sprintf("exempt: [{%s, from: %s, reason: the policy cannot reach this image}]",
		locate.Select(p.Object, field.Container), report.ImageUnreached)
}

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
	switch {
	case ways == "":
		return p.orExempt(d, inValues)
	case field.IsLoneDigest():
		return p.orExempt(d, "put its real repository and tag into "+ways)
	}
	would := p.IfReached(d.Request)
	if would.routes == nil {
		return "add " + ways
	}
	var steps []followUp
	if would.isMirrored() {
		steps = p.afterMirroring(field, would.Route().Mirror.PullSecret)
	}
	// discover lets only a mirror reach a name that stands without its tag.
	lacksTag := field.Form != guess.Whole && field.Form != guess.Digest &&
		(would.isChangedByRule() || p.needsSignature(d))
	switch {
	case lacksTag && field.Parts != nil:
		ways = fmt.Sprintf("locations: [%s]", field.Parts)
	case lacksTag && field.IsPossible():
		return inValues
	case lacksTag && would.isMirrored():
		return p.orExempt(d, "it has no tag here, so "+joinSteps(steps, "", "; then ")+"add "+ways+" for the mirror, "+
			"and set its tag in the chart's values")
	case lacksTag:
		return p.orExempt(d, "it has no tag here, so "+inValues)
	case would.lacksTagForRule:
		return "it has a digest and no tag, so " + would.tagAdvice() + "; with either, " +
			joinSteps(steps, "", "; then ") + "add " + ways
	}
	return joinSteps(steps, "", "; then ") + "add " + ways
}

// cureOutside says what brings an image, or a suspect, into allowedRegistries.
func (p *Plan) cureOutside(d *image) string {
	advice := "add its registry to that list, or add a mirror for it"
	then := joinSteps(p.afterMirroring(d.Field, ""), "; then ", "")
	if d.Field.Suspicion == nil || d.reachedAs != nil {
		return advice + p.andItsOtherUses(d) + then
	}
	switch would := p.IfReached(d.Request); {
	case would.isMirrored():
		return "to mirror it, " + p.cure(d)
	case waysToReach(d.Field) == "":
		return "add its registry to that list, or " + inValues
	// A new mirror is for every suspect of that registry, and would have a warning for each that it misses.
	case d.Field.Suspicion.Discovery != "":
		advice += " and discover: [all]"
	default:
		advice += " and " + waysToReach(d.Field)
	}
	return advice + then
}

// followUp is what is left to the user once an entry is in the policy, and the check that would say so.
type followUp struct{ task, check string }

// afterMirroring takes the mirror's pull secret, which may be empty.
func (p *Plan) afterMirroring(field *locate.ImageField, secret string) (steps []followUp) {
	if field.IsPrefixSetting() {
		steps = append(steps,
			followUp{"check what its program pulls once only a prefix moves", report.PartialRewrite})
	}
	if secret != "" && lacksSecretList(field) {
		steps = append(steps,
			followUp{"give " + secret + " to the ServiceAccount of the pods that pull it", report.PullSecret})
	}
	return slices.DeleteFunc(steps, func(step followUp) bool { return !p.WouldNote(step.check, field.At) })
}

// joinSteps puts the steps between the words that join them to a sentence. It is empty without steps.
func joinSteps(steps []followUp, before, after string) string {
	if len(steps) == 0 {
		return ""
	}
	var tasks, checks []string
	for _, step := range steps {
		tasks = append(tasks, step.task)
		checks = append(checks, step.check)
	}
	return before + strings.Join(tasks, ", ") + ", and exempt it from " + strings.Join(checks, " and ") + after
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
	case d.Field.Guess != nil && d.Field.Guess.TakesNoDigest:
		return "its operator cannot read a digest there, so exempt it"
	case d.Field.ChangesTag:
		return "state its digest in a rule, since its operator changes its tag"
	// A new rule would hide what this one does to the name.
	case rule != nil && (rule.Tag != "" || rule.Repository != "" || rule.Track != nil):
		return fmt.Sprintf("give the rule at %s mode: pin", rule.Origin)
	}
	keys := "mode: pin"
	if d.Written.IsDigestOnly() {
		keys += ", chartDigest: keep"
	} else if d.Written.Digest != "" {
		keys += ", chartDigest: replace"
	}
	return d.ownRule(keys) + p.andItsOtherUses(d) + p.andItsUseWithoutTag(d)
}

// andItsUseWithoutTag completes the advice for a rule that needs a build, if the object also has the repository alone.
func (p *Plan) andItsUseWithoutTag(d *image) string {
	if p.withoutTag == nil {
		p.withoutTag = map[string]*locate.ImageField{}
		for _, other := range p.images {
			if other.Field.Form == guess.Repository && other.Result != "" {
				p.withoutTag[other.Written.Name()] = other.Field
			}
		}
	}
	other := p.withoutTag[d.Written.Name()]
	if other == nil || !p.WouldNote(report.ImageUnreached, other.At) {
		return ""
	}
	return ", and for its use without a tag, " + p.exemption(other)
}

// tagAdvice is for an image with only a digest, which its rule can neither float nor pin. It offers a tag first,
// since the other way keeps the chart's digest for good.
func (d *Decision) tagAdvice() string {
	mode, keep := "mode: float", "mode: keep"
	if d.hasMode(policy.Pin) {
		mode, keep = "mode: pin", "mode: pin, chartDigest: keep"
	}
	if d.Rule.RollOnChange {
		mode += ", rollOnChange: true"
	}
	if d.Rule.Resolve == policy.Live {
		mode += ", resolve: live"
		if d.hasMode(policy.Pin) {
			keep += ", resolve: live"
		}
	}
	keepIt := "to keep that digest, " + d.ownRule(keep)
	switch {
	case d.isInTable:
		return "as an entry of a table of versions it takes no rule's tag; " + keepIt
	case d.Field.ChangesTag && d.hasMode(policy.Pin):
		return "state its digest in a rule, since its operator changes its tag; " + keepIt
	// A tag is no advice for a rule that matches other images too.
	case len(d.Rule.Match) == 1 && imageref.IsRepository(d.Rule.Match[0].Written):
		return fmt.Sprintf("give the rule at %s a tag; %s", d.Rule.Origin, keepIt)
	}
	return d.ownRule(mode+", tag: "+policy.UnknownTag) + ", with the tag that you want; " + keepIt
}
