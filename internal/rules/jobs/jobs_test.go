package jobs

import (
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/testkit/objects"
)

func jobWith(metadata, spec string) string {
	return "{apiVersion: batch/v1, kind: Job, metadata: {" + metadata + "}, spec: {" + spec + "}}"
}

func TestFinish(t *testing.T) {
	const queue, counts = "parallelism: 2", "completions=1 parallelism=1"
	const cron = "{apiVersion: batch/v1, kind: CronJob, metadata: {name: c}, spec: {jobTemplate: {spec: {parallelism: 1}}}}"
	for _, c := range []struct {
		entries, object string
		underGitOps     bool
		want            string
	}{
		{"", jobWith("name: j", ""), false, counts},
		{"", jobWith("name: j", ""), true, counts},
		{"", jobWith("generateName: j-", queue), true, "ttlSecondsAfterFinished=604800"},
		{"", jobWith("name: j", "completions: 3, ttlSecondsAfterFinished: 0"), false, "parallelism=1 job-ttl-short"},
		{"", jobWith("name: j", queue+", ttlSecondsAfterFinished: 60"), false, ""},
		{"", jobWith("name: j", queue+", ttlSecondsAfterFinished: 60"), true, "job-ttl-rerun"},
		{"", jobWith("name: j, annotations: {helm.sh/hook: test}", queue), false, "ttlSecondsAfterFinished=604800"},
		{"{ttlSecondsAfterFinished: 1h}", jobWith("name: j", queue), false, "ttlSecondsAfterFinished=3600"},
		{"{ttlSecondsAfterFinished: 5}", jobWith("name: j", queue), true, "ttlSecondsAfterFinished=5 job-ttl-short job-ttl-rerun"},
		{"{completions: off}, {completions: 2, backoffLimit: 0}", jobWith("name: j", ""), true, "backoffLimit=0"},
		{"{backoffLimit: 1}", jobWith("name: j", queue+", completionMode: Indexed, completions: 2, backoffLimitPerIndex: 1"), true, ""},
		{"{ttlSecondsAfterFinished: 1h}", cron, false, ""},
		{"{select: {kind: CronJob}, ttlSecondsAfterFinished: 1h}", cron, false, "ttlSecondsAfterFinished=3600"},
		// The hash is that of null.
		{"{onChange: rename}", jobWith("name: j", queue), true, "name=j-74234e98"},
		{"{onChange: rename}", jobWith("name: j-74234e98", queue), true, ""},
		{"{onChange: rename}", jobWith("name: j, annotations: {helm.sh/hook: test}", queue+", ttlSecondsAfterFinished: 60"), true, ""},
		{"", jobWith("name: j", "parallelism: '2', template: {spec: {restartPolicy: Always}}"), true, "job-spec job-spec"},
	} {
		r := objects.New(t, "jobs: ["+c.entries+"]", c.object)
		Of(r).Finish(Surroundings{UnderGitOps: c.underGitOps})
		if got := objects.Outcome(r); got != c.want {
			t.Errorf("[%s] on %s: got %q, want %q", c.entries, c.object, got, c.want)
		}
	}
}

func TestAnIndexedJobThatTheAPIServerRefuses(t *testing.T) {
	const indexed = "completionMode: Indexed, "
	for _, c := range []struct{ name, spec, want string }{
		{"j", indexed, ""},
		{"j", indexed + "completions: 3, parallelism: 2, backoffLimitPerIndex: 1, maxFailedIndexes: 3", ""},
		{"j", indexed + "parallelism: 2", "completions is not set"},
		{"j", indexed + "completions: 1, parallelism: 100001", "parallelism must be at most 100000"},
		{"j", indexed + "completions: 1, maxFailedIndexes: 1", "maxFailedIndexes needs backoffLimitPerIndex"},
		{"j", indexed + "completions: 1, backoffLimitPerIndex: 1, maxFailedIndexes: 2", "at most completions"},
		{"j", indexed + "completions: 100001, backoffLimitPerIndex: 1", "maxFailedIndexes must be set"},
		{"j.1", indexed + "completions: 1", "must have no dot"},
		{strings.Repeat("j", 61), indexed + "completions: 10", ""},
		{strings.Repeat("j", 61), indexed + "completions: 11", "at most 60 characters"},
		{"j", "completionMode: indexed", "must be Indexed or NonIndexed"},
		{"j", "backoffLimitPerIndex: 1", "needs completionMode: Indexed"},
	} {
		r := objects.New(t, "", jobWith("name: "+c.name, c.spec))
		Of(r).Finish(Surroundings{})
		var got string
		for _, f := range r.Log.Findings {
			got += f.Message
		}
		if len(r.Log.Findings) != min(len(c.want), 1) || !strings.Contains(got, c.want) {
			t.Errorf("%s with %s: got %q, want %q", c.name, c.spec, got, c.want)
		}
	}
}

func TestFormerName(t *testing.T) {
	start := strings.Repeat("x", 45)
	for name, want := range map[string]manifest.FormerName{
		"j":                          {},
		"j-00000000":                 {},
		"j-74234e98":                 {Text: "j"},
		"j-0123abcd-74234e98":        {Text: "j-0123abcd"},
		start + "-0123abcd-74234e98": {Text: start + "-0123abcd", Start: start},
		start + "-not-hash-74234e98": {Text: start + "-not-hash"},
	} {
		r := objects.New(t, "jobs: [{onChange: rename}]", jobWith("name: "+name, ""))
		if got := FormerName(r.Object, r.Policy); got != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestWhichContainersWaitForAJob(t *testing.T) {
	for container, want := range map[string]bool{
		`command: [kubectl, wait, --for=condition=complete, job/db-init]`:                 true,
		`command: [kubectl, wait, jobs.batch, db-init]`:                                   true,
		`command: [sh, -c, "until kubectl get job db-init | grep 1/1; do sleep 1; done"]`: true,
		`command: [sh, -c, "kubectl wait job \\\n db-init"]`:                              true,
		`command: [kubectl, wait, pod, -l, job-name=db-init]`:                             true,
		`image: k8s-wait-for, args: [job-wr, db-init]`:                                    true,
		`env: [{name: DEPENDENCY_JOBS, value: "other,db-init"}]`:                          true,
		`command: [kubectl, wait, job/db-init-2]`:                                         false,
		`command: [kubectl, wait, deployment/db-init]`:                                    false,
		`command: [kubectl, delete, job, db-init, --wait]`:                                false,
		`command: [sh, -c, "kubectl wait job/other && echo db-init"]`:                     false,
		`args: [--job=db-init]`:                                                           false,
	} {
		pod := "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {initContainers: [{name: c, " + container + "}]}}"
		waiters := Waiters{}
		if MayHoldWaiter([]byte(pod)) {
			waiters.Add(objects.New(t, "", pod).Object)
		}
		if _, got := waiters.of(objects.New(t, "", jobWith("name: db-init", "")).Object); got != want {
			t.Errorf("%s: got %v", container, got)
		}
	}
}
