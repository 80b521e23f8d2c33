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
	merged.isLocalConfig = a.AsFunction && o.IsLocalConfig()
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
	a.outcome.isLeftHook = a.LeavesHooks && r.IsHelmHook()
	a.outcome.hasSecret = a.outcome.hasSecret || r.IsSecret()
	job := jobs.Of(r)
	fields := a.imageFields(r, a.wantsSuspects)
	bypass := a.bypassOf(r.Object)
	if bypass != nil {
		plan = a.rules.PlanBypassed(r, fields, bypass, a.batch)
	} else {
		plan = a.rules.Plan(r, fields, job != nil && job.KeepsImages(), a.batch)
	}
	if a.batch.Pending != nil {
		return nil
	}
	if bypass == nil && a.WarnsOfHooks && r.IsHelmHook() {
		plan.WarnOfHelm3()
	}
	if bypass == nil {
		plan.Write()
	}
	plan.Check()
	if bypass == nil {
		guard.Label(r)
	}
	a.checkRelease(r)
	isReplaced := a.Replaces != nil && a.Replaces(r.Object)
	switch {
	case job == nil:
	case bypass != nil && bypass.ForHooks != "":
		job.Leave(bypass.ForHooks)
	case bypass != nil:
		job.CheckAsWritten(a.UnderGitOps)
	default:
		job.Finish(jobs.Surroundings{
			UnderGitOps: a.UnderGitOps, IsMirrored: plan.IsMirrored(), IsReplaced: isReplaced, Generated: a.generated,
			Waiters: a.waiters,
		})
		if job.LacksTTL {
			a.details.jobsWithoutTTL = append(a.details.jobsWithoutTTL, r.Place(object.At{Node: r.Node}))
		}
	}
	if !isReplaced {
		checks.Immutable(r)
	}
	if a.keepsImages {
		plan.TakeInventory(&a.details.inventory)
	}
	return plan
}

// bypassOf returns nil for an object that gets the filter's edits.
func (a *attempt) bypassOf(o *manifest.Object) *images.Bypass {
	switch {
	case a.LeavesHooks && o.IsHelmHook():
		return images.Helm3Hook
	case a.HookBypass != nil && o.IsHelmHook():
		return a.HookBypass
	}
	return a.Bypass
}

// imageFields takes no suspects from the values of a rendered release, whose images are judged where they run.
func (a *attempt) imageFields(r *object.Context, wantsSuspects bool) []locate.ImageField {
	// The plugin renders no release, so it does take them.
	isRendered := a.Sidecar == "" && r.ReleaseKind() != "" && a.Renderings.Of(r).Fault == ""
	fields := locate.Find(r, wantsSuspects && !isRendered)
	for i := range fields {
		fields[i].IsInRenderedRelease = isRendered
	}
	return fields
}

func (a *attempt) checkRelease(r *object.Context) {
	if !a.ChecksReleases || r.ReleaseKind() == "" {
		return
	}
	if a.IsOverlay && r.ReleaseKind() != manifest.HelmRelease {
		checks.BeyondOverlay(r)
		return
	}
	rendering := a.Renderings.Of(r)
	if a.ChecksGeneratePaths {
		checks.GeneratePaths(r, rendering)
	}
	if !rendering.IsRepeat {
		a.details.releases.Total++
		if rendering.Fault == "" {
			a.details.releases.Rendered++
		}
	}
	a.outcome.hidesImages = a.outcome.hidesImages || checks.HidesImages(r, rendering)
	if checks.Release(r, rendering, a.Renderings != nil) {
		a.outcome.lacksRelease = true
		a.outcome.lacksAnswer = a.outcome.lacksAnswer || rendering.IsUnanswered
	}
}
