package pipeline

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/jobs"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// bypassOf returns nil for an object that gets the filter's edits.
func (a *attempt) bypassOf(o *manifest.Object) *images.Bypass {
	switch {
	case a.leavesHooks() && o.IsHelmHook():
		return images.Helm3Hook
	case a.Purpose < ToVerify:
		return nil
	case a.HookBypass != nil && o.IsHelmHook():
		return a.HookBypass
	}
	return a.Bypass
}

// checkBypassed checks an object that will run as it is written. It runs the
// real filter on the object, reports the edits that the policy asks for, and drops them.
func (a *attempt) checkBypassed(r *object.Context, bypass *images.Bypass) *images.Plan {
	trial := &object.Context{SelectorTarget: r.SelectorTarget, Policy: r.Policy, Log: &object.Log{KeepChanges: true}}
	var wanted *images.Plan
	r.Node.Tree().WithoutKeepingEdits(func() { wanted = a.filter(trial, a.rules.ForTrial(), jobs.Of(trial)) })
	if wanted == nil {
		return nil
	}
	plan := a.rules.PlanBypassed(r, a.imageFields(r, a.wantsSuspects), wanted, bypass)
	plan.Check()
	at := object.At{Node: r.Metadata}
	if job := jobs.Of(r); job != nil {
		job.CheckAsWritten(a.isUnderGitOps() && !bypass.IsForHooks)
		// To ask puts an exemption that the trial has used into the report.
		r.IsObjectExempt(policy.FromJobs)
		at.Node = job.Spec()
	}
	reportLostEdits(r, at, trial.Log.Changes[wanted.Edits:], bypass)
	// Without the namespace, nobody knows which edits the policy asks for.
	isUndecided := func(f report.Finding) bool { return f.Check == report.NamespaceUnknown }
	for _, finding := range trial.Log.Findings {
		isSame := func(f report.Finding) bool { return f.Message == finding.Message && f.Line == finding.Line }
		if isUndecided(finding) && !slices.ContainsFunc(r.Log.Findings, isSame) {
			r.Report(finding.Check, object.At{Node: r.Metadata.Get("namespace")}, "%s", finding.Message)
		}
	}
	return plan
}

// reportLostEdits takes the edits that are not about an image. A built-in default is no finding.
func reportLostEdits(r *object.Context, at object.At, changes []report.Change, bypass *images.Bypass) {
	var fields, origins []string
	for _, change := range changes {
		if change.Rule != policy.Describe(nil) {
			fields = append(fields, strings.TrimPrefix(change.Path, r.Path(at.Node)+"."))
			origins = append(origins, change.Rule)
		}
	}
	slices.Sort(origins)
	switch what := strings.Join(fields, " and "); {
	case fields == nil:
	case bypass.IsForHooks:
		r.Note(bypass.Check, at, "this hook does not get the policy's %s, since %s; %s",
			what, bypass.Reason, bypass.Cure)
	default:
		r.Report(bypass.Check, object.At{Node: r.Node},
			"does not get the %s that the policy at %s gives it, since %s; %s", what,
			strings.Join(slices.Compact(origins), " and "), bypass.Reason, bypass.Cure)
	}
}
