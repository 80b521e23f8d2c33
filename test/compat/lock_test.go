//go:build compat

package compat

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

func TestEachReleaseReadsADescribedLockFile(t *testing.T) {
	registry, folder := testkit.NewRegistry(t, false, nil), t.TempDir()
	const revision = "9f2c1e7: \"#\n"
	digest := registry.PushMarked(t, "web:1", testkit.Marks{Labels: map[string]string{"org.opencontainers.image.revision": revision}})
	testkit.WriteFile(t, folder, "pinfloat.yaml", "images: [{match: '*', mode: pin}]")
	testkit.WriteFile(t, folder, "chart.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{image: '"+registry.Host+"/web:1'}]}}")
	if locked := lockWith(t, current, folder, "--describe"); !strings.Contains(testkit.ReadFile(t, folder+"/pinfloat.lock"), "9f2c1e7") {
		t.Fatalf("nothing was described: %s", locked)
	}
	for release, binary := range released {
		if got := run(t, binary, folder, ""); !strings.Contains(got.stdout, "web:1@"+digest) {
			t.Errorf("%s gave %s", release, got)
		}
	}
}

// lockWith runs a binary's lock command, which may ask the test's registry.
func lockWith(t *testing.T, binary, folder string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), binary, append([]string{"lock", "chart.yaml"}, args...)...)
	command.Dir = folder
	command.Env = []string{}
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func TestTheReleasesTrackedEntriesKeepRendering(t *testing.T) {
	registry := testkit.NewRegistry(t, false, nil)
	var containers []string
	// The first tag of each is the chart's. The release takes the last, at least under major.
	for i, tags := range []string{
		"1.4.2 1.4.3", "1.0.0-debian-12-r9 1.0.1-debian-13-r0", "7.1.0-php8.2 7.1.1-php8.2", "7.1.0-php8.2 7.1.0-php8.5", "3.9.16-amazoncorretto-11 3.9.16-amazoncorretto-25",
		"11.0.32-al2 11.0.32-al2023", "16-alpine3.19 16-alpine3.20", "python3.11-1.4.2 python3.11-2.0.0", "lts-alpine3.20 lts-alpine3.21", "17-3.5.0 17-3.5.1",
		"1.2.3-5 1.2.4-2022", "pg16-1.2.3 pg16-1.2.4", "v1.30.2-eksbuild.1 v1.30.3-eksbuild.2",
	} {
		for tag := range strings.FieldsSeq(tags) {
			registry.Push(t, fmt.Sprintf("app%d:%s", i, tag))
		}
		containers = append(containers, fmt.Sprintf("{image: '%s/app%d:%s'}", registry.Host, i, strings.Fields(tags)[0]))
	}
	for _, track := range []string{"patch", "minor", "major", "'>=1'"} {
		folder := t.TempDir()
		testkit.WriteFile(t, folder, "pinfloat.yaml", "images: [{match: '*', track: "+track+"}]")
		testkit.WriteFile(t, folder, "chart.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: ["+strings.Join(containers, ", ")+"]}}")
		lockWith(t, released[testkit.SecondRelease], folder)
		want := run(t, released[testkit.SecondRelease], folder, "--strict")
		if got := run(t, current, folder, "--strict"); got != want || want.code != 0 {
			t.Errorf("%s: the release gave %s, and today gives %s", track, want, got)
		}
		lockWith(t, current, folder, "--check", "--prune", "--offline")
		if carried := lockWith(t, current, folder, "--prune", "--offline"); !strings.Contains(carried, "carried over") || !strings.Contains(carried, "[tag-outside-track]") {
			t.Errorf("%s: lock says %s", track, carried)
		}
		if got := run(t, current, folder, "--strict"); got != want {
			t.Errorf("%s: the release gave %s, and the carried entries give %s", track, want, got)
		}
	}
}

func TestAnEntryThatLeftItsRuntimeKeepsRendering(t *testing.T) {
	registry, folder := testkit.NewRegistry(t, false, nil), t.TempDir()
	for _, tag := range []string{"1.0.2-18", "1.0.2-20", "1-18", "1-20"} {
		registry.Push(t, "app:"+tag)
	}
	testkit.WriteFile(t, folder, "pinfloat.yaml", "images: [{match: '*', track: patch}]")
	testkit.WriteFile(t, folder, "chart.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{image: '"+registry.Host+"/app:1.0.2-18'}]}}")
	lockWith(t, released[testkit.LastRelease], folder)
	want := run(t, released[testkit.LastRelease], folder, "--strict")
	if got := run(t, current, folder, "--strict"); got != want || !strings.Contains(want.stdout, "1.0.2-20@") {
		t.Errorf("the release gave %s, and today gives %s", want, got)
	}
	if said := lockWith(t, current, folder, "--update"); !strings.Contains(said, "has left its variant") {
		t.Errorf("lock says %s", said)
	}
}
