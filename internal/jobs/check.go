package jobs

import (
	"math"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/review"
	"github.com/pinfloat/pinfloat/internal/yamledit"
)

func (j *Job) checkSpec() {
	for _, key := range []string{ttlKey, "completions", "parallelism", "backoffLimit", "activeDeadlineSeconds"} {
		switch field := j.spec.Get(key); {
		case field.IsString():
			j.Report(checkid.JobSpec, review.At{Node: field}, "%s is the string %q; it must be an integer of 0 or more, without quotes", key, field.Text())
		case !field.IsNull() && !isCount(field):
			j.Report(checkid.JobSpec, review.At{Node: field}, "%s is %q; it must be an integer of 0 or more", key, field.Text())
		}
	}
	pod := j.spec.Get("template", "spec")
	switch restart := pod.Get("restartPolicy"); {
	case !pod.IsMap(), restart.Text() == "Never", restart.Text() == "OnFailure":
	case restart.Text() == "":
		j.Report(checkid.JobSpec, review.At{Node: restart}, "restartPolicy is not set, and Jobs do not allow its default, Always; set Never or OnFailure")
	default:
		j.Report(checkid.JobSpec, review.At{Node: restart}, "restartPolicy is %q; Jobs allow only Never or OnFailure", restart.Text())
	}
}

func isCount(n *yamledit.Node) bool {
	switch number := n.Data().(type) {
	case int:
		return number >= 0
	case float64:
		// Helm renders a large number as 1e+06, which Kubernetes takes.
		return number >= 0 && number <= math.MaxInt32 && number == math.Trunc(number)
	}
	return false
}
