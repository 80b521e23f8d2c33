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

// Bypass is a way by which an object reaches the cluster without passing through the filter.
type Bypass struct {
	// Note marks its images in a listing.
	Note string
	// ForHooks is set where only hooks go this way. It ends the sentence `this hook does not get ..., `.
	ForHooks string

	check string
	// cause completes the sentence `image "..."`. noMirror is the cure for one outside allowedRegistries.
	cause, cure, noMirror string
}

// The bypasses that pinfloat knows of.
var (
	Helm3Hook = &Bypass{
		Note: "hook, left as it is", check: report.HookNotRewritten,
		ForHooks: "since Helm 3 does not pass it to pinfloat; set that in the chart's values, or use Helm 4",
		cause:    "is in a hook, which Helm 3 does not pass to pinfloat",
		cure:     "set that in the chart's values, or use Helm 4",
		noMirror: "no mirror reaches a hook under Helm 3, so set it in the chart's values",
	}
	FluxHook = &Bypass{
		Note: "hook, left as it is", check: report.HookNotRewritten,
		ForHooks: "since Flux does not patch it; " + fluxHookCure,
		cause:    "is in a hook, which Flux does not patch under postRenderStrategy: nohooks",
		cure:     fluxHookCure,
		noMirror: "no mirror reaches a hook under postRenderStrategy: nohooks, so " + fluxHookCure,
	}
	ArgoCDApplication = releaseBypass("give the app pinfloat's plugin and a policy, " +
		"point it at the output of pinfloat overlay, or set that in its values")
	ArgoCDRemoteChart = releaseBypass("point the app at a folder in Git with its policy, and name the chart " +
		"in the parameters repoURL, chart and version of pinfloat's plugin; or set that in its values")
	FluxHelmRelease = releaseBypass("run pinfloat overlay on the release's folder, " +
		"and deploy and check its output; or set that in the release's values")
)

const fluxHookCure = "set that in the release's values, or use the postRenderStrategy combined"

func releaseBypass(cure string) *Bypass {
	return &Bypass{
		Note: "release, left as it is", check: report.ReleaseNotRewritten,
		cause: "is in a release that does not pass through pinfloat", cure: cure,
		noMirror: "no mirror reaches this release, so " + cure,
	}
}

// PlanBypassed plans for an object that the filter will never get. Each image
// stays as it is, and one that the policy would change is reported.
func (rules *Rules) PlanBypassed(
	r *object.Context, fields []locate.ImageField, bypass *Bypass, batch *lookups.Lookups,
) *Plan {
	p := &Plan{Rules: rules, Context: r, images: make([]image, len(fields)), bypass: bypass}
	ifPassed := rules.Decider
	ifPassed.sources = rules.sources.ForBypass()
	// A rule that a release is held to has an effect, since the run fails without it.
	usage := rules.usage
	if bypass == Helm3Hook {
		usage = rules.hookUsage
	}
	for i := range fields {
		request := Request{Field: &fields[i], Target: &r.SelectorTarget}
		wanted := image{Decision: ifPassed.Decide(request, batch)}
		p.recordChoice(&wanted.Decision, usage)
		// Without the registry's answer, nobody knows whether the policy holds.
		fault := wanted.Fault
		if fault != nil && (fault.Check == report.Offline || lookups.IsRegistryFailure(fault.Check)) {
			p.reportFault(&wanted)
		}
		d := &p.images[i]
		d.Decision = rules.AsWritten(request)
		p.reportFault(d)
		if unmet := p.unmet(&wanted.Decision, bypass); unmet != "" {
			p.reportWritten(bypass.check, d, bypass.cause+", so "+unmet+"; "+bypass.cure)
		} else if d.Result != "" && wanted.Result != "" {
			// The rule holds already, and still has a say in the checks.
			d.Decision = wanted.Decision
		}
		if d.Rule == nil && d.Field.Suspicion == nil {
			d.Note = cmp.Or(d.Note, bypass.Note)
		}
	}
	return p
}

// WarnOfHelm3 reports what a hook would go without under Helm 3, for a check that is not told its host.
func (p *Plan) WarnOfHelm3() {
	severity := p.Policy.Severity(report.HookNotRewritten)
	if severity == report.Error {
		severity = report.Warn
	}
	for i := range p.images {
		d := &p.images[i]
		if unmet := p.unmet(&d.Decision, Helm3Hook); unmet != "" && d.Result != "" {
			p.reportWrittenAs(severity, report.HookNotRewritten, d,
				Helm3Hook.cause+", so there "+unmet+"; name your host, as with --host helm3 or --host helm4")
		}
	}
}

// unmet says what the decision would change, or is empty.
func (p *Plan) unmet(d *Decision, bypass *Bypass) string {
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
	// A hook is created anew at each upgrade, so it needs nothing to roll it.
	case bypass.ForHooks != "":
	case d.LacksBuild && !d.Field.ChangesTag:
		return fmt.Sprintf("the rule at %s, whose entry the lock file lacks, is not applied", d.Rule.Origin)
	case d.lacksRollEntry():
		return fmt.Sprintf("the rule at %s does not give its pod template the annotation %s: %s", d.Rule.Origin,
			RollAnnotation, d.rollEntry())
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
