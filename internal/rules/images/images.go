// Package images applies a policy's image rules and mirrors to the sites of an
// object, and checks the references that result.
package images

import (
	"slices"
	"strconv"

	"github.com/pinfloat/pinfloat/internal/base/memo"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/resolve"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/review"
)

// Rules is a policy prepared for one run. Plan may be called concurrently.
type Rules struct {
	policy  *policy.Policy
	lock    Lock
	mirrors mirrors
	// enforcedMirrors are those of the enforced layer alone, which its signatures go by.
	enforcedMirrors mirrors
	accounts        manifest.Accounts
	// leavesHooks says that the filter will not get Helm's hooks.
	leavesHooks bool
	// hookUsage is for those, where a rule has no effect.
	usage, hookUsage usage
	// isTrial is set while finding out what the policy would do to such a hook.
	isTrial bool
	// newestListed spares each workload its own search of a long listing.
	newestListed *memo.Of[[]string]
}

// NewRules prepares p. accounts is needed only if p adds pull secrets.
func NewRules(p *policy.Policy, lock Lock, accounts manifest.Accounts, leavesHooks bool) *Rules {
	rules := &Rules{policy: p, lock: lock, accounts: accounts, leavesHooks: leavesHooks, usage: make(usage, len(p.Images)), hookUsage: make(usage, len(p.Images))}
	rules.newestListed = &memo.Of[[]string]{}
	rules.mirrors = newMirrors(p.Mirrors, rules.knownHosts)
	if p.Enforced != nil && p.Enforced.Alone.Signatures != nil {
		rules.enforcedMirrors = newMirrors(p.Enforced.Alone.Mirrors, rules.knownHosts)
	}
	return rules
}

// Plan is what will become of the images of one object.
type Plan struct {
	*Rules
	*review.Review
	questions  *resolve.Questions
	keepImages bool
	// isHook applies neither rules nor mirrors.
	isHook bool
	// isOutput does neither, too: the sites are those that another plan left.
	isOutput   bool
	decisions  []decision
	addsSecret bool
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

func (p *Plan) onlyJudges() bool { return p.isHook || p.isOutput }

// CarryOut records the edits, and judges the images that result.
func (p *Plan) CarryOut() {
	if p.onlyJudges() {
		p.settlePullPolicies(p.decisions)
	} else {
		p.write(p.decisions)
	}
	for i := range p.decisions {
		d := &p.decisions[i]
		p.matchSignatures(d)
		p.check(d)
		p.checkPinned(d)
		p.checkReach(d)
		p.checkAllowed(d)
	}
}

// IsMirrored reports whether a mirror changes one of the images, or adds a pull secret.
func (p *Plan) IsMirrored() bool {
	return p.addsSecret || slices.ContainsFunc(p.decisions, func(d decision) bool { return d.result != "" && d.routes[0].moves() })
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
