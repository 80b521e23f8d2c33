//go:build e2e

package e2e

import (
	"fmt"
	"strings"
)

func jobWith(name, spec string) string {
	return "{apiVersion: batch/v1, kind: Job, metadata: {name: " + name + "}, spec: {" + spec +
		", template: {spec: {restartPolicy: Never, containers: [{name: c, image: 'app:1'}]}}}}"
}

// checksAgreeWithTheServer wants each check to fire exactly where the API server refuses.
func checksAgreeWithTheServer(s *shell) {
	const dryRun = "kubectl create --dry-run=server -f "
	var manifests []string
	for _, label := range []string{
		"a: b", "a.example/B_c: ''", "a: " + strings.Repeat("x", 63), "a: " + strings.Repeat("x", 64), "a: 'v1@sha256:0'", "a: 1.0+b", "a: -b",
		"a: é", "a: \u212a", "a: 1", "a: true", "A.example/b: c", "a/b/c: d", "a/: b", "a..b/c: d",
	} {
		manifests = append(manifests, "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: {"+label+"}}}")
	}
	for _, count := range []string{"backoffLimit: 2147483647", "backoffLimit: 2147483648", "ttlSecondsAfterFinished: 3e+09", "activeDeadlineSeconds: 3000000000"} {
		manifests = append(manifests, jobWith("j", count))
	}
	for _, spec := range []string{
		"", ", parallelism: 2", ", completions: 2, parallelism: 100001", ", completions: 2, maxFailedIndexes: 1",
		", completions: 2, backoffLimitPerIndex: 1, maxFailedIndexes: 2", ", completions: 2, backoffLimitPerIndex: 1, maxFailedIndexes: 3",
		", completions: 100001, backoffLimitPerIndex: 1", ", completions: 100001, backoffLimitPerIndex: 1, maxFailedIndexes: 10000",
		", completions: 100001, backoffLimitPerIndex: 1, maxFailedIndexes: 1, parallelism: 10001",
	} {
		manifests = append(manifests, jobWith("j", "completionMode: Indexed"+spec))
	}
	for _, name := range []string{"a.b", strings.Repeat("j", 60), strings.Repeat("j", 61)} {
		manifests = append(manifests, jobWith(name, "completionMode: Indexed, completions: 11"))
	}
	manifests = append(manifests, jobWith("j", "completionMode: indexed"), jobWith("j", "backoffLimitPerIndex: 1"))
	s.write("policy.yaml", "")
	for _, manifest := range manifests {
		s.write("object.yaml", manifest)
		_, refusal, refused := s.try(dryRun + "object.yaml")
		findings, _, failed := s.try("pinfloat check -p policy.yaml object.yaml")
		if (refused == nil) != (failed == nil) {
			s.t.Errorf("%s: the server says %q, and pinfloat %q", manifest, refusal, findings)
		}
	}
	s.write("policy.yaml", "jobs: [{onChange: rename}]")
	for _, length := range []int{50, 52, 54} {
		for _, completions := range []int{1, 10, 11, 1000} {
			s.write("object.yaml", jobWith(strings.Repeat("j", length), fmt.Sprint("completionMode: Indexed, completions: ", completions)))
			s.run("pinfloat -p policy.yaml object.yaml | " + dryRun + "-")
		}
	}
}

// podNotesAgreeWithTheServer wants object-immutable exactly where the update of a bare Pod is refused.
func podNotesAgreeWithTheServer(s *shell) {
	s.write("pod.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: 'app:1'}]}}")
	s.run("kubectl apply -f pod.yaml")
	s.write("pins.yaml", "images: [{match: app, tag: '2', pullPolicy: IfNotPresent}]")
	s.run("pinfloat check -p pins.yaml pod.yaml", "!object-immutable")
	s.run("pinfloat -p pins.yaml pod.yaml | kubectl apply -f -")
	s.write("floats.yaml", "images: [{match: app}]")
	s.fails("pinfloat -p floats.yaml pod.yaml | kubectl apply -f -", "[object-immutable]", "pod updates may not change")
}
