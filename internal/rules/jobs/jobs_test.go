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
		{"", jobWith("name: j", ""), false, counts + " ttlSecondsAfterFinished=604800 job-ttl-rerun"},
		{"", jobWith("name: j", ""), true, counts},
		{"", jobWith("generateName: j-", queue), true, "ttlSecondsAfterFinished=604800"},
		{"", jobWith("name: j", "completions: 3, ttlSecondsAfterFinished: 0"), false, "parallelism=1"},
		{"{ttlSecondsAfterFinished: 1h}", jobWith("name: j", queue), false, "ttlSecondsAfterFinished=3600"},
		{"{ttlSecondsAfterFinished: 5}", jobWith("name: j", queue), true, "ttlSecondsAfterFinished=5 job-ttl-short job-ttl-rerun"},
		{"{completions: off}, {completions: 2, backoffLimit: 0}", jobWith("name: j", ""), true, "backoffLimit=0"},
		{"{backoffLimit: 1}", jobWith("name: j", queue+", backoffLimitPerIndex: 1"), true, ""},
		{"{ttlSecondsAfterFinished: 1h}", cron, false, ""},
		{"{select: {kind: CronJob}, ttlSecondsAfterFinished: 1h}", cron, false, "ttlSecondsAfterFinished=3600"},
		// The hash is that of null.
		{"{onChange: rename}", jobWith("name: j", queue), true, "name=j-74234e98"},
		{"{onChange: rename}", jobWith("name: j-74234e98", queue), true, ""},
		{"{onChange: rename}", jobWith("name: j, annotations: {helm.sh/hook: test}", queue+", ttlSecondsAfterFinished: 1"), true, ""},
		{"", jobWith("name: j", "parallelism: '2', template: {spec: {restartPolicy: Always}}"), true, "job-spec job-spec"},
	} {
		r := objects.New(t, "jobs: ["+c.entries+"]", c.object)
		Of(r).Finish(Surroundings{UnderGitOps: c.underGitOps})
		if got := objects.Outcome(r); got != c.want {
			t.Errorf("[%s] on %s: got %q, want %q", c.entries, c.object, got, c.want)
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
