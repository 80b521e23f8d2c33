package jobs

import (
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// DefaultTTL is seven days, in seconds.
const DefaultTTL = 7 * 24 * 60 * 60

const ttlKey = "ttlSecondsAfterFinished"

// shortestSafeTTL leaves Helm and Flux time to see that a Job has finished.
const shortestSafeTTL = 60

// addTTL returns the entry that decided, if one did. The default goes only to a Job that no deploy creates
// again because it is missing: a hook, or one with a generated name.
func (j *Job) addTTL() *policy.JobRule {
	isCron := j.Kind == "CronJob"
	_, rule := j.fill(ttlKey, func(r *policy.JobRule) policy.Setting {
		// A TTL overrides a CronJob's history limits, so it must be asked for by kind.
		if isCron && !r.TTL.Off && !r.Select.Kind.Names(strings.ToLower(j.Kind)) {
			return policy.Setting{}
		}
		return r.TTL
	}, policy.Setting{Stated: !isCron && !j.isPlain && j.awaitedBy == "", Value: DefaultTTL})
	return rule
}

// checkTTL looks at the TTL that the Job ends up with. rule is the entry that gave it, or nil for the chart's own.
func (j *Job) checkTTL(rule *policy.JobRule, underGitOps bool) {
	at := object.At{Node: j.spec.Get(ttlKey)}
	seconds, hasTTL := countOf(at.Node.Result())
	if !hasTTL {
		return
	}
	source, lift := "its manifest", "take it out"
	where := "in the chart's values"
	if rule != nil && at.Node.Edited() {
		source, lift, where = rule.Origin.String(), "set "+ttlKey+": off", "for it"
	}
	// Nothing waits for the Jobs that a CronJob starts.
	if seconds < shortestSafeTTL && (j.Kind != "CronJob" || at.Node.Edited()) {
		j.Report(report.JobTTLShort, at, "has a TTL of %d s from %s; Helm, Argo CD or Flux may wait for a Job that "+
			"is gone already, and fail; set %s to %d or more %s", seconds, source, ttlKey, shortestSafeTTL, where)
	}
	if j.isPlain && underGitOps {
		j.Report(report.JobTTLRerun, at, "has a TTL from %s; once that deletes the Job, "+
			"Argo CD or Flux runs it again, for ever; %s %s, or make the Job a hook", source, lift, where)
	}
}

// TTLEntry is the entry of jobs that gives these Jobs the default TTL.
func TTLEntry(names []string) string {
	literals := make([]string, len(names))
	for i, name := range names {
		literals[i] = locate.Literal(name)
	}
	chosen := strings.Join(literals, ", ")
	if len(names) > 1 {
		chosen = "[" + chosen + "]"
	}
	return fmt.Sprintf("{select: {kind: Job, name: %s}, %s: 7d}", chosen, ttlKey)
}

// WithoutTTLAdvice is the one note of a run about its plain Jobs that have no TTL.
func WithoutTTLAdvice(names []string) string {
	return "a Job with a fixed name gets no default TTL, and stays after it has finished; a TTL deletes it, and " +
		"the next deploy then runs it again; if that is safe, add jobs: [" + TTLEntry(names) + "]"
}
