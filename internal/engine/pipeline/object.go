package pipeline

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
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
		job.CheckSpec()
	default:
		job.Finish(jobs.Surroundings{
			UnderGitOps: a.UnderGitOps, IsMirrored: plan.IsMirrored(), IsReplaced: isReplaced, Generated: a.generated,
			Waiters: a.waiters,
		})
	}
	if !isReplaced {
		checks.Immutable(r)
	}
	if a.keepsImages {
		plan.TakeInventory(&a.details.inventory)
		runsAlways := func(field locate.ImageField) bool {
			return field.Pod != nil && field.Pod.Runs == policy.RunsAlways
		}
		a.outcome.runsAlways = a.outcome.runsAlways || slices.ContainsFunc(fields, runsAlways)
		if job != nil && job.IsPlain {
			a.details.plainJobs = append(a.details.plainJobs, job.Name)
		}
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
	if !isRendered {
		return locate.Find(r, wantsSuspects)
	}
	// An overlay's patch names the old image in order to test it, and no pod runs that.
	fields := slices.DeleteFunc(locate.Find(r, false),
		func(field locate.ImageField) bool { return r.IsOverlayPatch(field.Node) })
	for i := range fields {
		fields[i].IsInRenderedRelease = true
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
	if checks.Release(r, rendering, a.Renderings != nil) {
		a.outcome.lacksRelease = true
		a.outcome.lacksAnswer = a.outcome.lacksAnswer || rendering.IsUnanswered
	}
}
