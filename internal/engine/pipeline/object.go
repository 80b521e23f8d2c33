package pipeline

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/guard"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/jobs"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// applyPolicy takes one object through the merged policy, and then through the enforced layer alone.
func (a *attempt) applyPolicy(o *manifest.Object) {
	merged := mergedResult{
		findings: len(a.log.Findings), exemptions: len(a.log.Exemptions), images: len(a.details.inventory.Final),
	}
	merged.SelectorTarget = manifest.SelectorTarget{Object: o, Former: jobs.FormerName(o, a.Policy)}
	if a.selectsByContainer {
		merged.Containers = locate.Containers(merged.SelectorTarget, a.Policy)
	}
	if a.Policy.Enforced != nil {
		a.log.InText = map[report.Finding]string{}
	}
	merged.isLocalConfig = a.isFunction() && o.IsLocalConfig()
	a.release = a.Releases.Find(a.log.File, o)
	if !merged.isLocalConfig {
		r := &object.Context{SelectorTarget: merged.SelectorTarget, Policy: a.Policy, Log: &a.log}
		a.checkObject(r, func() { merged.plan = a.applyRules(r) })
	}
	if a.Policy.Enforced != nil && a.batch.Pending == nil {
		a.enforce(merged)
	}
	slices.SortStableFunc(a.log.Findings[merged.findings:], func(x, y report.Finding) int { return x.Line - y.Line })
}

// checkObject runs the checks that every final object gets, around the work on its images and its Job spec.
// It returns the object if an expression must wait for the whole input.
func (a *attempt) checkObject(r *object.Context, imagesAndJob func()) *checks.DeferredObject {
	before := len(r.Log.Findings)
	checks.Identity(r)
	imagesAndJob()
	checks.Unrendered(r, r.Log.Findings[before:])
	checks.Labels(r)
	deferred := checks.Require(r, &a.data)
	if deferred != nil {
		a.details.deferred = append(a.details.deferred, deferred)
	}
	return deferred
}

// applyRules records the edits of all layers together.
func (a *attempt) applyRules(r *object.Context) (plan *images.Plan) {
	a.outcome.objects++
	a.outcome.isLeftHook = a.leavesHooks() && r.IsHelmHook()
	a.outcome.hasSecret = a.outcome.hasSecret || r.IsSecret()
	if bypass := a.bypassOf(r.Object); bypass != nil {
		plan = a.checkBypassed(r, bypass)
	} else {
		job := jobs.Of(r)
		plan = a.filter(r, a.rules, job)
		if job != nil && job.LacksTTL {
			a.details.jobsWithoutTTL = append(a.details.jobsWithoutTTL, r.Place(object.At{Node: r.Node}))
		}
	}
	if plan == nil {
		return nil
	}
	checks.SelfUpgrade(r, a.upgradeScripts)
	if a.release != nil {
		a.checkRelease(r)
	}
	if a.keepsImages {
		plan.TakeInventory(&a.details.inventory)
	}
	return plan
}

// filter records all that the policy changes of an object, and checks the result. job is nil for an object that holds
// no Job spec. It returns nil while a look-up is pending.
func (a *attempt) filter(r *object.Context, rules *images.Rules, job *jobs.Job) *images.Plan {
	plan := rules.Plan(r, a.imageFields(r, a.wantsSuspects), job != nil && job.KeepsImages(), a.batch)
	if a.batch.Pending != nil {
		return nil
	}
	plan.Write()
	if a.Purpose == ToCheck && a.mayLackHooks() && r.IsHelmHook() {
		plan.WarnOfHelm3()
	}
	plan.Check()
	guard.Label(r)
	isReplaced := a.replaces(r.Object)
	if job != nil {
		job.Finish(jobs.Surroundings{
			UnderGitOps: a.isUnderGitOps(), IsMirrored: plan.IsMirrored(), IsReplaced: isReplaced,
			Generated: a.generated, Waiters: a.waiters,
		})
	}
	if !isReplaced {
		checks.Immutable(r)
	}
	return plan
}

// imageFields takes no suspects from the values of a rendered release, whose images are judged where they run.
func (a *attempt) imageFields(r *object.Context, wantsSuspects bool) []locate.ImageField {
	// The plugin renders no release, so it does take them.
	isRendered := a.Sidecar == "" && a.release != nil && a.release.Fault == ""
	fields := locate.Find(r, wantsSuspects && !isRendered)
	if isRendered && a.LeavesReleases {
		fields = slices.DeleteFunc(fields, func(field locate.ImageField) bool { return field.IsDiscovered })
	}
	for i := range fields {
		fields[i].IsInRenderedRelease = isRendered
	}
	return fields
}

func (a *attempt) checkRelease(r *object.Context) {
	release := a.release
	if release.IsOutOfScope {
		r.Note(report.ReleaseNotRendered, object.At{Node: r.Node}, "%s", release.Fault)
		return
	}
	if a.Purpose >= ToVerify {
		release.CheckGeneratePaths(r)
	}
	if !release.IsRepeat {
		a.details.releases.Total++
		if release.Fault == "" {
			a.details.releases.Rendered++
		}
	}
	a.outcome.hidesImages = a.outcome.hidesImages || release.HidesImages(r)
	if release.Check(r) {
		a.outcome.lacksRelease = true
		a.outcome.lacksAnswer = a.outcome.lacksAnswer || release.IsUnanswered
	}
}
