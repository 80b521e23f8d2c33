package jobs

import (
	"math"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// counts lists a Job's integer fields, with the highest value that each type holds.
var counts = []struct {
	key     string
	highest int64
}{
	{ttlKey, math.MaxInt32},
	{"completions", math.MaxInt32},
	{"parallelism", math.MaxInt32},
	{"backoffLimit", math.MaxInt32},
	{"backoffLimitPerIndex", math.MaxInt32},
	{"maxFailedIndexes", math.MaxInt32},
	{"activeDeadlineSeconds", math.MaxInt64},
}

// CheckSpec reports what the API server would refuse.
func (j *Job) CheckSpec() {
	j.checkCompletionMode()
	for _, count := range counts {
		field := j.spec.Get(count.key)
		at := object.At{Node: field}
		switch value, ok := countOf(field); {
		case field.IsNull():
		case field.IsString():
			j.Report(report.JobSpec, at, "%s is the string %s; it must be an integer of 0 or more, without quotes",
				count.key, j.Quoted(field))
		case !ok:
			j.Report(report.JobSpec, at, "%s is %s; it must be an integer of 0 or more", count.key, j.Quoted(field))
		case value > count.highest:
			j.Report(report.JobSpec, at, "%s is %s; it must be at most %d", count.key, j.Quoted(field), count.highest)
		}
	}
	pod := j.spec.Get("template", "spec")
	switch restart := pod.Get("restartPolicy"); {
	case !pod.IsMap(), restart.Text() == "Never", restart.Text() == "OnFailure":
	case restart.Text() == "":
		j.Report(report.JobSpec, object.At{Node: restart},
			"restartPolicy is not set, and Jobs do not allow its default, Always; set Never or OnFailure")
	default:
		j.Report(report.JobSpec, object.At{Node: restart}, "restartPolicy is %s; Jobs allow only Never or OnFailure",
			j.Quoted(restart))
	}
}

// countOf reads an integer of 0 or more.
func countOf(n *yamledit.Node) (count int64, ok bool) {
	switch number := n.Data().(type) {
	case int:
		return int64(number), number >= 0
	case float64:
		// Helm renders a large number as 1e+06, which Kubernetes takes.
		return int64(number), number >= 0 && number < math.MaxInt64 && number == math.Trunc(number)
	}
	return 0, false
}

// checkImmutable reports the edits that an upgrade of a plain Job would fail on.
func (j *Job) checkImmutable(keepsImages, mirrored bool) {
	const changes = "the policy changes this Job's pod template, which is immutable, " +
		"so an upgrade fails if the result differs from the Job in the cluster; "
	const despiteKeep = "mirrors apply under onChange: keep too, so set onChange: rename under jobs, " +
		"or delete the Job before the upgrade"
	template := object.At{Node: j.spec.Get("template")}
	switch {
	case !template.Node.Edited():
	case j.IsObjectExempt(policy.FromJobs):
		j.Report(report.JobImmutable, template, changes+"onChange does not apply to a Job that is exempt from jobs, "+
			"so delete the Job before the upgrade")
	case keepsImages:
		j.Report(report.ObjectImmutable, template, changes+despiteKeep)
	case mirrored:
		j.Report(report.JobImmutable, template, changes+despiteKeep)
	default:
		j.Report(report.JobImmutable, template, changes+"set onChange: keep or rename under jobs")
	}
	// A Job that was deployed without completions got 1 from the API server, so 1 is no change.
	if completions := j.spec.Get("completions"); completions.Edited() && completions.Result().Text() != "1" {
		j.Report(report.ObjectImmutable, object.At{Node: completions},
			"the policy sets completions, which is immutable, so an upgrade fails if the Job in the cluster has "+
				"another count; delete the Job before the upgrade")
	}
}
