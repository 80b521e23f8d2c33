package jobs

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// The API server's limits for an Indexed Job.
const (
	maxIndexedParallelism = 100_000
	// Past manyCompletions, a Job with a limit for each index must keep two counts within limitForMany.
	manyCompletions = 100_000
	limitForMany    = 10_000
)

// checkCompletionMode reports what the API server refuses of an Indexed Job, and the fields that only one may have.
func (j *Job) checkCompletionMode() {
	mode := j.spec.Get("completionMode")
	switch {
	case mode.Text() == "Indexed":
		j.checkIndexed()
	case mode.IsNull(), mode.Text() == "NonIndexed":
		for _, key := range []string{"backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"} {
			if !j.spec.Get(key).IsNull() {
				j.refuse(key, "needs completionMode: Indexed")
			}
		}
	default:
		j.refuse("completionMode", "must be Indexed or NonIndexed")
	}
}

func (j *Job) refuse(key, format string, args ...any) {
	j.Report(report.JobSpec, object.At{Node: j.spec.Get(key)}, key+" "+format, args...)
}

// finalCount reads a count as the policy leaves it. It is 0 for one that is malformed, which has its own finding.
func (j *Job) finalCount(key string) (count int64, isSet bool) {
	field := j.spec.Get(key).Result()
	count, _ = countOf(field)
	return max(count, 0), !field.IsNull()
}

func (j *Job) checkIndexed() {
	completions, hasCompletions := j.finalCount("completions")
	parallelism, hasParallelism := j.finalCount("parallelism")
	maxFailed, hasMaxFailed := j.finalCount("maxFailedIndexes")
	_, hasLimitPerIndex := j.finalCount("backoffLimitPerIndex")
	// With neither count, the API server gives a Job 1 and 1. It does not do so in a CronJob's template.
	if !hasCompletions && (hasParallelism || j.Kind == "CronJob") {
		j.refuse("completions", "is not set, and an Indexed Job needs it; set it to the number of indexes")
		return
	}
	if !hasCompletions {
		completions = 1
	}
	hasMany := completions > manyCompletions && hasLimitPerIndex
	switch {
	case parallelism > maxIndexedParallelism:
		j.refuse("parallelism", "must be at most %d in an Indexed Job", maxIndexedParallelism)
	case hasMany && parallelism > limitForMany:
		j.refuse("parallelism", "must be at most %d beside so many completions", limitForMany)
	}
	switch {
	case hasMaxFailed && !hasLimitPerIndex:
		j.refuse("maxFailedIndexes", "needs backoffLimitPerIndex")
	case maxFailed > completions:
		j.refuse("maxFailedIndexes", "must be at most completions, which is %d", completions)
	case hasMany && (!hasMaxFailed || maxFailed > limitForMany):
		j.refuse("maxFailedIndexes", "must be set, to at most %d, beside so many completions", limitForMany)
	}
	j.checkHostNames()
}

// checkHostNames reports a name that cannot start those of an Indexed Job's pods, which end in their index.
func (j *Job) checkHostNames() {
	field := j.Metadata.Get("name")
	name, limit := field.Result().Text(), nameLimit(j.spec)
	if j.Kind == "Job" && (len(name) > limit || strings.Contains(name, ".")) {
		j.Report(report.JobSpec, object.At{Node: field}, "the name of this Indexed Job starts its pods' host names, "+
			"so it must have no dot, and at most %d characters", limit)
	}
}
