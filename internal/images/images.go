// Package images applies a policy's image rules and mirrors to the sites of an
// object, and checks the references that result.
package images

import (
	"strconv"

	"github.com/pinfloat/pinfloat/internal/locate"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/review"
)

// Rules is a policy prepared for one run. Apply may be called concurrently.
type Rules struct {
	Digests Digests
	// List makes Apply return each image, and the suspected ones too.
	List    bool
	policy  *policy.Policy
	mirrors mirrors
	usage   usage
}

// NewRules prepares p.
func NewRules(p *policy.Policy, digests Digests, list bool) *Rules {
	return &Rules{Digests: digests, List: list, policy: p, mirrors: newMirrors(p.Mirrors), usage: make(usage, len(p.Images))}
}

// objectImages is the work on the images of one object.
type objectImages struct {
	*Rules
	*review.Review
	keepImages bool
	questions  []string
}

// Outcome is what Apply leaves besides edits and findings.
type Outcome struct {
	Listed []Image
	// Questions are tags to resolve. If there are any, the object must be reviewed again with the answers.
	Questions []string
	// Mirrored is set if a mirror moved an image.
	Mirrored bool
}

// Apply records the edits and findings for an object's sites. With keepImages only mirrors apply.
func (rules *Rules) Apply(r *review.Review, sites []locate.Site, keepImages bool) Outcome {
	o := objectImages{Rules: rules, Review: r, keepImages: keepImages}
	decisions := make([]decision, len(sites))
	for i := range sites {
		decisions[i] = o.decide(&sites[i])
	}
	if o.questions != nil {
		return Outcome{Questions: o.questions}
	}
	o.write(decisions)
	var outcome Outcome
	for i := range decisions {
		d := &decisions[i]
		o.check(d)
		outcome.Mirrored = outcome.Mirrored || d.result != "" && d.routes[0].moves()
		if rules.List && (d.site.Reference != "" || d.site.LeftTo == "") {
			outcome.Listed = append(outcome.Listed, o.describe(d))
		}
	}
	return outcome
}

// reportWritten reports a sentence about the site's reference as it was written.
func (o *objectImages) reportWritten(check string, site *locate.Site, predicate string) {
	shown := site.Shown()
	if shown == review.Withheld && !o.HidesValue(site.Node) {
		o.Report(check, site.At, "the image at %s %s", o.Path(site.Node), predicate)
		return
	}
	o.reportImage(check, site, shown, predicate)
}

// reportImage reports a sentence about a reference that is safe to show outside a Secret.
func (o *objectImages) reportImage(check string, site *locate.Site, reference, predicate string) {
	if o.HidesValue(site.Node) {
		reference = review.Withheld
	}
	o.Report(check, site.At, "%s", Sentence(reference, predicate))
}

// Sentence joins a reference and what is said of it. If the reference is withheld, so is the rest, which may quote it.
func Sentence(reference, predicate string) string {
	if reference == review.Withheld {
		return "an image in this Secret fails the check; its value is withheld"
	}
	return "image " + strconv.Quote(reference) + " " + predicate
}
