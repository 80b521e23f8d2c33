package images

import (
	"cmp"
	"fmt"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Bypass is a way by which an object reaches the cluster without passing through the filter.
type Bypass struct {
	// Check is the id of its findings. IsForHooks says that only Helm's hooks go this way.
	Check      string
	IsForHooks bool
	// Reason says why the object gets no edit, and Cure what to do about that.
	Reason, Cure string
	// Note marks its images in a listing.
	Note string
	// Place completes the sentence `image "..."`. NoMirror is the cure for an image outside allowedRegistries.
	Place, NoMirror string
}

// Helm3Hook is the bypass of the hooks that Helm 3 never gives to a post-renderer.
var Helm3Hook = &Bypass{
	Check: report.HookNotRewritten, IsForHooks: true, Note: "hook, left as it is",
	Reason:   "Helm 3 does not pass it to pinfloat",
	Cure:     "set that in the chart's values, or use Helm 4",
	Place:    "is in a hook, which Helm 3 does not pass to pinfloat",
	NoMirror: "no mirror reaches a hook under Helm 3, so set it in the chart's values",
}

// ReleaseBypass is that of a whole release.
func ReleaseBypass(cure string) *Bypass {
	return &Bypass{
		Check: report.ReleaseNotRewritten, Note: "release, left as it is",
		Reason: "its release does not pass through pinfloat", Cure: cure,
		Place:    "is in a release that does not pass through pinfloat",
		NoMirror: "no mirror reaches this release, so " + cure,
	}
}

// ForTrial returns rules for finding out what the filter would do to an object that it never gets.
// Nothing that they learn counts for the run.
func (rules *Rules) ForTrial() *Rules {
	trial := &Rules{Decider: rules.Decider, Accounts: rules.Accounts, usage: make(usage, len(rules.usage))}
	trial.sources = rules.sources.ForBypass()
	return trial
}

// PlanBypassed plans for an object that the filter will never get. Each image stays as it
// is. wanted is the plan that a trial has written for the same fields, and its edits are reported.
func (rules *Rules) PlanBypassed(r *object.Context, fields []locate.ImageField, wanted *Plan, bypass *Bypass) *Plan {
	p := &Plan{Rules: rules, Context: r, images: make([]image, len(fields)), bypass: bypass}
	// A rule that a release is held to has an effect, since the run fails without it.
	usage := rules.usage
	if bypass == Helm3Hook {
		usage = rules.hookUsage
	}
	for i := range fields {
		d, tried := &p.images[i], &wanted.images[i]
		p.recordChoice(&tried.Decision, usage)
		// Without the registry's answer, nobody knows whether the policy holds.
		if f := tried.Fault; f != nil && (f.Check == report.Offline || lookups.IsRegistryFailure(f.Check)) {
			p.reportFault(tried)
		}
		request := Request{Field: &fields[i], Target: &r.SelectorTarget}
		d.Decision = rules.AsWritten(request)
		p.reportFault(d)
		// What a rendered release makes of its values is judged in the objects that it deploys.
		if lost := tried.lostEdit(bypass); lost != "" && !d.Field.IsInRenderedRelease {
			p.reportWritten(bypass.Check, d, bypass.Place+", so "+lost+"; "+bypass.Cure)
		} else if d.Result != "" && tried.Result != "" {
			// The rule holds already, and still has a say in the checks.
			d.Decision = tried.Decision
			d.Request = request
		}
		if d.Rule == nil && d.Field.Suspicion == nil {
			d.Note = cmp.Or(d.Note, bypass.Note)
		}
	}
	return p
}

// WarnOfHelm3 reports the edits that a hook would go without under Helm 3, for a check that is not told its host.
func (p *Plan) WarnOfHelm3() {
	severity := p.Policy.Severity(report.HookNotRewritten)
	if severity == report.Error {
		severity = report.Warn
	}
	for i := range p.images {
		d := &p.images[i]
		if lost := d.lostEdit(Helm3Hook); lost != "" && d.Result != "" {
			p.reportWrittenAs(severity, report.HookNotRewritten, d,
				Helm3Hook.Place+", so there "+lost+"; name your Helm, with --host helm3 or --host helm4")
		}
	}
}

// lostEdit describes the first edit that Write has made for the image, or why the filter would fail on it.
// It is empty if the image runs just as well without the filter.
func (d *image) lostEdit(bypass *Bypass) string {
	lacksEntry := d.LacksBuild && !d.Field.ChangesTag
	switch {
	case d.Rule != nil && d.Result == "":
		return fmt.Sprintf("the rule at %s is not applied", d.Rule.Origin)
	case d.Fault != nil && d.Route().Moves() && imageref.IsValid(d.Written.String()):
		return fmt.Sprintf("the mirror at %s is not applied", d.Route().Mirror.Origin)
	case lacksEntry && d.hasMode(policy.Pin):
		return fmt.Sprintf("the policy at %s does not make it %s with its digest", d.describeCauses(), d.Result)
	case d.edited.reference:
		return fmt.Sprintf("the policy at %s does not make it %s", d.describeCauses(), d.Result)
	// A hook is created anew at each upgrade, so it needs nothing to roll it.
	case lacksEntry && !bypass.IsForHooks:
		return fmt.Sprintf("the rule at %s, whose entry the lock file lacks, is not applied", d.Rule.Origin)
	case d.edited.rollAnnotation && !bypass.IsForHooks:
		return fmt.Sprintf("the rule at %s does not give its pod template the annotation %s: %s", d.Rule.Origin,
			RollAnnotation, d.rollEntry())
	case d.edited.pullPolicy:
		return fmt.Sprintf("the rule at %s does not give it the pull policy %s", d.Rule.Origin, d.pullPolicy())
	case d.edited.secretOf != nil:
		return fmt.Sprintf("the mirror at %s does not give it the pull secret %s", d.edited.secretOf.Origin,
			d.edited.secretOf.PullSecret)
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
