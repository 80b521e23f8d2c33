// Package images applies a policy's image rules and mirrors to the sites of an
// object, and checks the references that result.
package images

import (
	"slices"
	"strconv"

	"github.com/pinfloat/pinfloat/internal/locate"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/resolve"
	"github.com/pinfloat/pinfloat/internal/review"
)

// Rules is a policy prepared for one run. Plan may be called concurrently.
type Rules struct {
	policy  *policy.Policy
	lock    Lock
	mirrors mirrors
	usage   usage
}

// NewRules prepares p.
func NewRules(p *policy.Policy, lock Lock) *Rules {
	return &Rules{policy: p, lock: lock, mirrors: newMirrors(p.Mirrors), usage: make(usage, len(p.Images))}
}

// Plan is what will become of the images of one object.
type Plan struct {
	*Rules
	*review.Review
	questions  *resolve.Questions
	keepImages bool
	decisions  []decision
}

// Plan decides each site, and records no edit. With keepImages only mirrors
// apply. If that leaves questions open, the plan must be made again with the answers.
func (rules *Rules) Plan(r *review.Review, sites []locate.Site, keepImages bool, questions *resolve.Questions) *Plan {
	p := &Plan{Rules: rules, Review: r, questions: questions, keepImages: keepImages, decisions: make([]decision, len(sites))}
	for i := range sites {
		p.decisions[i] = p.decide(&sites[i])
	}
	return p
}

// CarryOut records the edits, and judges the images that result.
func (p *Plan) CarryOut() {
	p.write(p.decisions)
	for i := range p.decisions {
		p.check(&p.decisions[i])
	}
}

// MovesAnImage reports whether a mirror changes one of the images.
func (p *Plan) MovesAnImage() bool {
	return slices.ContainsFunc(p.decisions, func(d decision) bool { return d.result != "" && d.routes[0].moves() })
}

// reportWritten reports a sentence about the site's reference as it was written.
func (p *Plan) reportWritten(check string, site *locate.Site, predicate string) {
	shown := site.Shown()
	if shown == review.Withheld && !p.HidesValue(site.Node) {
		p.Report(check, site.At, "the image at %s %s", p.Path(site.Node), predicate)
		return
	}
	p.reportImage(check, site, shown, predicate)
}

// reportImage reports a sentence about a reference that is safe to show outside a Secret.
func (p *Plan) reportImage(check string, site *locate.Site, reference, predicate string) {
	if p.HidesValue(site.Node) {
		reference = review.Withheld
	}
	p.Report(check, site.At, "%s", Sentence(reference, predicate))
}

// Sentence joins a reference and what is said of it. If the reference is withheld, so is the rest, which may quote it.
func Sentence(reference, predicate string) string {
	if reference == review.Withheld {
		return "an image in this Secret fails the check; its value is withheld"
	}
	return "image " + strconv.Quote(reference) + " " + predicate
}
