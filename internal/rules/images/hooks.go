package images

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// HookNote marks an image in a hook that runs as it is written.
const HookNote = "hook, left as it is"

// PlanHook plans for an object that the filter will never get. Each image
// stays as it is, and one that the policy would change is reported.
func (rules *Rules) PlanHook(r *object.Context, fields []locate.ImageField, batch *lookups.Lookups) *Plan {
	p := &Plan{Rules: rules, Context: r, images: make([]image, len(fields))}
	forHook := rules.Decider
	forHook.sources = rules.sources.ForHook()
	for i := range fields {
		request := Request{Field: &fields[i], Target: &r.SelectorTarget}
		wanted := image{Decision: forHook.Decide(request, batch)}
		p.recordChoice(&wanted.Decision, rules.hookUsage)
		// Without the registry's answer, nobody knows whether the policy holds.
		fault := wanted.Fault
		if fault != nil && (fault.Check == report.Offline || lookups.IsRegistryFailure(fault.Check)) {
			p.reportFault(&wanted)
		}
		d := &p.images[i]
		d.Decision = rules.AsWritten(request)
		d.isInLeftHook = true
		p.reportFault(d)
		if unmet := p.unmet(&wanted.Decision); unmet != "" {
			p.reportWritten(report.HookNotRewritten, d,
				"is in a hook, which Helm 3 does not pass to pinfloat, so "+unmet+
					"; set that in the chart's values, or use Helm 4")
		} else if d.Result != "" && wanted.Result != "" {
			// The rule holds already, and still has a say in the checks.
			d.Decision = wanted.Decision
		}
		if d.Rule == nil && d.Field.Suspicion == nil {
			d.Note = cmp.Or(d.Note, HookNote)
		}
	}
	return p
}

// unmet says what the decision would change, or is empty.
func (p *Plan) unmet(d *Decision) string {
	switch {
	case d.Rule != nil && d.Result == "":
		return fmt.Sprintf("the rule at %s is not applied", d.Rule.Origin)
	case d.Fault != nil && d.Route().Moves() && imageref.IsValid(d.Written.String()):
		return fmt.Sprintf("the mirror at %s is not applied", d.Route().Mirror.Origin)
	case d.Result == "":
		return ""
	case d.hasMode(policy.Pin) && d.LacksBuild && !d.Field.ChangesTag:
		return fmt.Sprintf("the policy at %s does not make it %s with its digest", d.describeCauses(), d.Result)
	case d.Result != d.Field.Reference:
		return fmt.Sprintf("the policy at %s does not make it %s", d.describeCauses(), d.Result)
	}
	// To spell out the API server's default would be no change.
	wanted, slot := d.pullPolicy(), d.Field.PullPolicy
	if wanted != "" && slot != nil && wanted != cmp.Or(slot.Value(), policy.DefaultPullPolicy(d.Written)) {
		return fmt.Sprintf("the rule at %s does not give it the pull policy %s", d.Rule.Origin, wanted)
	}
	serving := p.mirrorsWithSecrets(d)
	lacksSecret := func(list locate.SecretList) bool {
		names := list.Names()
		if names == nil {
			account, _ := p.Accounts.Find(list.Account(), p.Namespace)
			names = account.PullSecrets
		}
		return !hasSecretOf(serving, names)
	}
	if serving != nil && slices.ContainsFunc(d.Field.PullSecrets, lacksSecret) {
		return fmt.Sprintf("the mirror at %s does not give it the pull secret %s", serving[0].Origin,
			serving[0].PullSecret)
	}
	return ""
}

func (d *Decision) describeCauses() string {
	causes := d.causes()
	if causes == nil && d.Rule != nil {
		causes = d.Rule.Origins()
	}
	return policy.Describe(causes)
}
