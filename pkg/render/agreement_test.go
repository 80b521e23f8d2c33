package render_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// scene is a policy, a lock file, and one workload that runs two images and passes a third on.
type scene struct {
	policy, lockFile     string
	owner                ownerKind
	main, init, passedOn string
}

// ownerKind is a kind of workload, and how its pods name it.
type ownerKind struct{ apiVersion, kind, spec, podOwner string }

var ownerKinds = []ownerKind{
	{"v1", "Pod", `%s`, ``},
	{"apps/v1", "Deployment", `{"template": {"spec": %s}}`, `{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "w-hash"}`},
	{"batch/v1", "Job", `{"template": {"spec": %s}}`, `{"apiVersion": "batch/v1", "kind": "Job", "name": "w"}`},
	{"batch/v1", "CronJob", `{"jobTemplate": {"spec": {"template": {"spec": %s}}}}`, `{"apiVersion": "batch/v1", "kind": "Job", "name": "w-29000000"}`},
}

func choose(t *rapid.T, texts ...string) string { return rapid.SampledFrom(texts).Draw(t, "choice") }

func drawScene(t *rapid.T, folder string) scene {
	a, b := testkit.Digest("a"), testkit.Digest("b")
	image := func() string {
		return choose(t, "a.example/app", "a.example/db", "m.example/a/app") + choose(t, ":1.4.0", ":1.4.2") + choose(t, "", "@"+a, "@"+b)
	}
	var rules []string
	for range rapid.IntRange(0, 2).Draw(t, "rules") {
		action := choose(t, "mode: float", "mode: pin", "mode: keep", "mode: keep, tag: 1.4.2", "digest: "+b, "rollOnChange: true",
			"track: patch", "track: patch, mode: float", "track: patch, chartDigest: keep", "mode: pin, chartDigest: keep")
		selector := choose(t, "", "", ", select: {container: main}", ", select: {kind: [Job, CronJob]}")
		rules = append(rules, fmt.Sprintf("{match: %s, %s%s}", choose(t, "a.example/app", "'a.example/*'"), action, selector))
	}
	s := scene{owner: rapid.SampledFrom(ownerKinds).Draw(t, "owner"), main: image(), init: image(), passedOn: image()}
	s.policy = "images: [" + strings.Join(rules, ", ") + "]\n" +
		choose(t, "", "mirrors: [{from: a.example, to: m.example/a}]\n") +
		choose(t, "", "", "jobs: [{select: {container: init}, onChange: keep}]\n") +
		choose(t, "", "", "exempt: [{select: {container: init}, from: images, reason: test}]\n")
	lock, tracks := "apiVersion: pinfloat.dev/v1\nkind: Lock\nimages:\n", "tracks:\n"
	for _, repository := range []string{"a.example/app", "a.example/db"} {
		lock += fmt.Sprintf("  %[1]s:1.4.0: %[2]s\n  %[1]s:1.4.2: %[3]s\n", repository, choose(t, a, b), choose(t, a, b))
		tracks += fmt.Sprintf("  %s 1.4.*: 1.4.2@%s\n", repository, choose(t, a, b))
	}
	s.lockFile = folder + "/pinfloat.lock"
	if err := os.WriteFile(s.lockFile, []byte(lock+tracks), 0o644); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s scene) manifest() string {
	pod := fmt.Sprintf(`{"restartPolicy": "Never", "initContainers": [{"name": "init", "image": %q}],
		"containers": [{"name": "main", "image": %q, "env": [{"name": "WORKER_IMAGE", "value": %q}]}]}`, s.init, s.main, s.passedOn)
	spec := fmt.Sprintf(s.owner.spec, pod)
	return fmt.Sprintf(`{"apiVersion": %q, "kind": %q, "metadata": {"name": "w"}, "spec": %s}`, s.owner.apiVersion, s.owner.kind, spec)
}

func (s scene) options(discover bool) render.Options {
	text := s.policy + map[bool]string{false: "discover: []\nchecks: {image-unreached: note}"}[discover]
	return render.Options{Layers: []render.Layer{{Name: "policy", Text: []byte(text)}}, LockFile: s.lockFile}
}

func manifestsOf(t *rapid.T, text string) *render.Manifests {
	var manifests render.Manifests
	if err := manifests.Read("input", strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	return &manifests
}

// filter returns the output, the scene with the output's images, and the report.
func (s scene) filter(t *rapid.T, discover bool) (string, scene, report.Report) {
	output, found, err := render.Filter(t.Context(), strings.NewReader(s.manifest()), s.options(discover))
	if err != nil {
		t.Fatalf("%v: %v", err, found.Findings)
	}
	template := templateOf(t, string(output))
	main := testkit.Get[[]any](template, "spec", "containers")[0]
	s.init = testkit.Get[string](testkit.Get[[]any](template, "spec", "initContainers")[0], "image")
	s.main = testkit.Get[string](main, "image")
	s.passedOn = testkit.Get[string](testkit.Get[[]any](main, "env")[0], "value")
	return string(output), s, found
}

func templateOf(t *rapid.T, workload string) (template any) {
	if err := json.Unmarshal([]byte(workload), &template); err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"jobTemplate", "template"} {
		if inner := testkit.Get[any](template, "spec", key); inner != nil {
			template = inner
		}
	}
	return template
}

// staleBySpec lists the containers that status calls stale without looking at what they run.
func (s scene) staleBySpec(t *rapid.T, workload string) (names []string) {
	template := templateOf(t, workload)
	spec, _ := json.Marshal(testkit.Get[any](template, "spec"))
	annotations, _ := json.Marshal(testkit.Get[any](template, "metadata", "annotations"))
	pod := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "spec": %s,
		"metadata": {"name": "w", "labels": {"pod-template-hash": "hash"}, "annotations": %s, "ownerReferences": [%s]},
		"status": {"initContainerStatuses": [{"name": "init", "state": {"running": {}}}]}}`, spec, annotations, s.owner.podOwner)
	running, err := render.Status(t.Context(), manifestsOf(t, pod), s.options(true))
	if err != nil || len(running.Containers) != 2 {
		t.Fatalf("%v: %v", err, running)
	}
	for _, container := range running.Containers {
		if container.State == report.Stale {
			names = append(names, container.Name)
		}
	}
	return names
}

// checkAgreement runs a property, which returns the kind of case that it met. Each of want must occur.
func checkAgreement(t *testing.T, want []string, property func(*rapid.T, scene) string) {
	t.Helper()
	folder, met := t.TempDir(), map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		s := drawScene(t, folder)
		t.Log(s.policy, s.manifest())
		met[property(t, s)]++
	})
	if slices.ContainsFunc(want, func(kind string) bool { return met[kind] == 0 }) {
		t.Errorf("met only %v", met)
	}
}

func TestAPodIsStaleJustWhereTheFilterWouldChangeAnImage(t *testing.T) {
	checkAgreement(t, []string{"", "init", "main", "init main"}, func(t *rapid.T, s scene) string {
		output, after, _ := s.filter(t, true)
		if stale := s.staleBySpec(t, output); stale != nil {
			t.Fatalf("%v are stale in the output %s", stale, output)
		}
		var changed []string
		if after.init != s.init {
			changed = append(changed, "init")
		}
		if after.main != s.main || after.passedOn != s.passedOn {
			changed = append(changed, "main")
		}
		if stale := s.staleBySpec(t, s.manifest()); !slices.Equal(stale, changed) {
			t.Fatalf("%v are stale, and the filter changes %v to %s", stale, changed, output)
		}
		return strings.Join(changed, " ")
	})
}

func TestEachPairCopiesTheBuildThatTheOutputNames(t *testing.T) {
	checkAgreement(t, []string{"by tag", "by digest"}, func(t *rapid.T, s scene) (kind string) {
		output, after, _ := s.filter(t, true)
		listing, err := render.Pairs(t.Context(), manifestsOf(t, s.manifest()), s.options(true))
		if err != nil {
			t.Fatal(err)
		}
		final := []string{after.init, after.main, after.passedOn}
		var needed []string
		for i, written := range []string{s.init, s.main, s.passedOn} {
			if ref := imageref.Parse(final[i]); ref.Name() != imageref.Parse(written).Name() {
				source := ref.WithRepository(strings.Replace(ref.Repository, "m.example/a", "a.example", 1))
				needed = append(needed, source.String())
			}
		}
		for _, pair := range listing.Pairs {
			source := imageref.Parse(pair.Source)
			isNamed := func(text string) bool {
				ref := imageref.Parse(text)
				// The annotation of rollOnChange names a build too.
				isAnnotated := source.Digest != "" && strings.Contains(output, `"`+text+"@"+source.Digest) || strings.Contains(output, ","+text+"@"+source.Digest)
				return text == pair.Source || ref.WithTag("").String() == pair.Source || ref.Name() == source.Name() && isAnnotated
			}
			if !slices.ContainsFunc(needed, isNamed) {
				t.Fatalf("%v copies a build that is not named in %s", pair, output)
			}
			kind = map[bool]string{true: "by tag", false: "by digest"}[source.Digest == ""]
		}
		if (needed == nil) != (len(listing.Pairs) == 0) {
			t.Fatalf("%v are moved, and the pairs are %v", needed, listing.Pairs)
		}
		return kind
	})
}

func TestAnImageIsUnreachedJustWhereReachingItChangesTheOutput(t *testing.T) {
	checkAgreement(t, []string{"true", "false"}, func(t *rapid.T, s scene) string {
		unreached, _, found := s.filter(t, false)
		reached, after, _ := s.filter(t, true)
		isNoted := slices.ContainsFunc(found.Notes, func(f report.Finding) bool { return f.Check == report.ImageUnreached })
		// Another image of the pod may have put the same entry into the annotation.
		mayShareEntry := after.passedOn == s.passedOn && strings.Contains(unreached, "pinfloat.dev/digests")
		if differs := reached != unreached; isNoted != differs && (differs || !mayShareEntry) {
			t.Fatalf("noted: %v\nunreached: %s\nreached: %s", isNoted, unreached, reached)
		}
		return fmt.Sprint(isNoted)
	})
}
