// Package jobs fills in the defaults of batch Jobs and CronJobs, and guards a
// plain Job against running again and against an upgrade that cannot apply.
package jobs

import (
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Job is the Job spec of a Job or a CronJob.
type Job struct {
	*object.Context
	spec *yamledit.Node
	// isPlain is set for a Job with a fixed name that is no hook.
	isPlain bool
	// LacksTTL is set by Finish for a plain Job that could have one, and that no entry gives or denies one.
	LacksTTL bool
	// awaitedBy names a container that waits for the Job by name, if one does.
	awaitedBy string
}

// Of returns nil for an object that holds no Job spec.
func Of(r *object.Context) *Job {
	var job *Job
	switch {
	case r.Is("batch", "Job"):
		job = &Job{Context: r, spec: r.Node.Get("spec"), isPlain: r.HasFixedName()}
	case r.Is("batch", "CronJob"):
		job = &Job{Context: r, spec: r.Node.Get("spec", "jobTemplate", "spec")}
	}
	if job == nil || !job.spec.IsMap() {
		return nil
	}
	return job
}

// entry returns the first entry that sets something and selects the Job. Where
// an earlier run cut the name, an entry that may have selected it counts if the
// Job shows its effect.
func (j *Job) entry(sets, showsEffect func(*policy.JobRule) bool) *policy.JobRule {
	for i := range j.Policy.Jobs {
		rule := &j.Policy.Jobs[i]
		if sets(rule) && (j.SelectsObject(&rule.Scope) || j.MaySelectObject(&rule.Scope) && showsEffect(rule)) {
			return rule
		}
	}
	return nil
}

func (j *Job) onChange() (policy.OnChange, policy.Origin) {
	if !j.isPlain {
		return policy.WarnOnChange, policy.Origin{}
	}
	rule := j.entry(func(rule *policy.JobRule) bool { return rule.OnChange != "" }, renames)
	if rule == nil || j.IsObjectExempt(policy.FromJobs) {
		return policy.WarnOnChange, policy.Origin{}
	}
	return rule.OnChange, rule.Origin
}

// KeepsImages reports whether image rules must leave the Job alone.
func (j *Job) KeepsImages() bool {
	onChange, _ := j.onChange()
	return onChange == policy.KeepOnChange
}

// Surroundings is what a Job's fate depends on, beside itself and the policy.
type Surroundings struct {
	// UnderGitOps says that Argo CD or Flux will apply it.
	UnderGitOps bool
	// IsMirrored says that a mirror moved one of its images.
	IsMirrored bool
	// Generated is empty unless pinfloat runs as a kustomize function.
	Generated manifest.Generated
	// Waiters reads the whole input, so it is called only for a Job with a fixed name. It may be nil.
	Waiters func() Waiters
	// IsReplaced says that the host deletes the Job and creates it anew when it changes.
	IsReplaced bool
}

// Finish runs after the image rules.
func (j *Job) Finish(around Surroundings) {
	j.awaitedBy = j.findWaiter(around.Waiters)
	underGitOps := around.UnderGitOps || j.HasGitOpsMark()
	var rule *policy.JobRule
	if !j.IsObjectExempt(policy.FromJobs) {
		j.addCounts()
		rule = j.addTTL()
		j.LacksTTL = j.isPlain && rule == nil && j.spec.Get(ttlKey).IsNull() && !underGitOps && j.awaitedBy == "" &&
			j.WouldNote(report.JobTTLRerun, object.At{Node: j.spec})
	}
	j.checkTTL(rule, underGitOps)
	switch onChange, origin := j.onChange(); {
	case onChange == policy.RenameOnChange:
		j.rename(origin)
		j.checkGenerated(around.Generated)
	case j.isPlain && !around.IsReplaced:
		j.checkImmutable(onChange == policy.KeepOnChange, around.IsMirrored)
	}
	j.checkAwaited()
	j.CheckSpec()
}

// CheckAsWritten checks a Job that gets none of the policy's edits.
func (j *Job) CheckAsWritten(underGitOps bool) {
	j.CheckSpec()
	j.checkTTL(nil, underGitOps)
}

// Spec returns the Job spec, which in a CronJob is that of its template.
func (j *Job) Spec() *yamledit.Node { return j.spec }

// fill adds key if it is absent, from the policy or else from builtIn. It
// returns whether it did, and the entry that decided.
func (j *Job) fill(
	key string, setting func(*policy.JobRule) policy.Setting, builtIn policy.Setting,
) (bool, *policy.JobRule) {
	field := j.spec.Get(key)
	if !field.IsNull() {
		return false, nil
	}
	var causes []policy.Origin
	rule := j.entry(
		func(rule *policy.JobRule) bool { return setting(rule).Stated },
		func(rule *policy.JobRule) bool { return setting(rule).Off })
	chosen := builtIn
	if rule != nil {
		chosen, causes = setting(rule), []policy.Origin{rule.Origin}
	}
	if !chosen.Stated || chosen.Off {
		return false, rule
	}
	j.Set(object.At{Node: field}, yamledit.Int(chosen.Value), causes...)
	return true, rule
}

func (j *Job) addCounts() {
	hasCompletions := !j.spec.Get("completions").IsNull()
	// With parallelism alone the Job is a work queue, and completions is immutable.
	if !hasCompletions && j.spec.Get("parallelism").IsNull() {
		hasCompletions, _ = j.fill("completions", func(r *policy.JobRule) policy.Setting { return r.Completions },
			policy.Setting{Stated: true, Value: 1})
	}
	j.fill("parallelism", func(r *policy.JobRule) policy.Setting { return r.Parallelism },
		policy.Setting{Stated: hasCompletions, Value: 1})
	// With a limit for each index, Kubernetes lifts the one for the whole Job.
	if j.spec.Get("backoffLimitPerIndex").IsNull() {
		j.fill("backoffLimit", func(r *policy.JobRule) policy.Setting { return r.BackoffLimit }, policy.Setting{})
	}
	j.fill("activeDeadlineSeconds", func(r *policy.JobRule) policy.Setting { return r.ActiveDeadline },
		policy.Setting{})
}
