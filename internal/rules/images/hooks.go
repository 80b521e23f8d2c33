package images

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/resolve"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/review"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// HookNote marks an image in a hook that runs as it is written.
const HookNote = "hook, left as it is"

// PlanHook is Plan for an object that the filter will never get. Each image
// stays as it is, and one that the policy would change is reported.
func (rules *Rules) PlanHook(r *review.Review, sites []locate.Site, questions *resolve.Questions) *Plan {
	wanted := rules.trial(r, sites, questions)
	p := &Plan{Rules: rules, Review: r, questions: questions, isHook: true, decisions: make([]decision, len(sites))}
	for i := range sites {
		d := p.decide(&sites[i])
		if unmet := wanted.unmet(&wanted.decisions[i]); unmet != "" {
			p.reportWritten(report.HookNotRewritten, d.site, "is in a hook, which Helm 3 does not pass to pinfloat, so "+unmet+
				"; set that in the chart's values, or use Helm 4")
		} else if d.result != "" && wanted.decisions[i].result != "" {
			// Its rule holds already, and still has a say in the checks.
			d = wanted.decisions[i]
		}
		if d.rule == nil && d.site.Suspicion == nil {
			d.note = cmp.Or(d.note, HookNote)
		}
		p.decisions[i] = d
	}
	return p
}

// trial plans as if the filter got the hook. Of its findings it keeps those that leave the outcome unknown.
func (rules *Rules) trial(r *review.Review, sites []locate.Site, questions *resolve.Questions) *Plan {
	forHooks := *rules
	forHooks.usage = rules.hookUsage
	forHooks.isTrial = true
	before := len(r.Log.Findings)
	p := forHooks.Plan(r, sites, false, questions)
	kept := slices.DeleteFunc(r.Log.Findings[before:], func(f report.Finding) bool {
		return f.Check != report.NamespaceUnknown && f.Check != report.Offline && !checkid.IsRegistrySilence(f.Check)
	})
	r.Log.Findings = r.Log.Findings[:before+len(kept)]
	return p
}

// unmet says what the decision would change, or is empty.
func (p *Plan) unmet(d *decision) string {
	switch {
	case d.rule != nil && d.result == "":
		return fmt.Sprintf("the rule at %s is not applied", d.rule.Origin)
	case d.result == "":
		return unmetMirror(d)
	case d.rule != nil && d.rule.Mode() == policy.Pin && d.lacksDigest && !d.site.ChangesTag:
		return fmt.Sprintf("the policy at %s does not make it %s with its digest", policy.Describe(d.causesOrRule()), d.result)
	case d.result != d.site.Reference:
		return fmt.Sprintf("the policy at %s does not make it %s", policy.Describe(d.causesOrRule()), d.result)
	}
	if wanted := d.wantedPullPolicy(); wanted != "" && d.site.PullPolicy != nil && wanted != pullPolicyInForce(d) {
		return fmt.Sprintf("the rule at %s does not give it the pull policy %s", d.rule.Origin, wanted)
	}
	if serving := p.mirrorsWithSecrets(d); serving != nil && slices.ContainsFunc(d.site.PullSecrets, func(list locate.SecretList) bool { return !p.isServed(list, serving) }) {
		return fmt.Sprintf("the mirror at %s does not give it the pull secret %s", serving[0].Origin, serving[0].PullSecret)
	}
	return ""
}

// unmetMirror is for a decision without a result.
func unmetMirror(d *decision) string {
	if len(d.routes) == 0 || !d.routes[0].moves() || !imageref.IsValid(d.written.String()) {
		return ""
	}
	return fmt.Sprintf("the mirror at %s is not applied", d.routes[0].mirror.Origin)
}

func (d *decision) causesOrRule() []policy.Origin {
	if causes := d.causes(); causes != nil || d.rule == nil {
		return causes
	}
	return d.rule.Origins()
}

// pullPolicyInForce fills in the API server's default, so that spelling that out counts as no change.
func pullPolicyInForce(d *decision) string {
	return cmp.Or(d.site.PullPolicy.Value(), policy.DefaultPullPolicy(d.written))
}

// isServed reports whether pods get one of the mirrors' secrets, from their own list or else from their ServiceAccount.
func (p *Plan) isServed(list locate.SecretList, serving []*mirror) bool {
	names := list.Names()
	if names == nil {
		account, _ := p.accounts.Find(list.Account(), p.Namespace)
		names = account.PullSecrets
	}
	return hasSecretOf(serving, names)
}

// staying keeps the readings of an image that no mirror will move.
func staying(routes []route) []route {
	if routes[0].moves() {
		return []route{{source: routes[0].source}}
	}
	return routes
}
