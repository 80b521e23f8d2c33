package render_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/render"
)

var platformPolicy = `
images:
  - {match: "ghcr.io/acme/*", digest: ` + testkit.Digest("a") + `, mustMatch: true}
locations: [{env: WORKER}]
allowedRegistries: [ghcr.io/acme]
checks: {unpinned: error}
require:
  - {id: has-ttl, select: {kind: Job}, path: spec.ttlSecondsAfterFinished}
  - {id: guarded, select: {kind: Deployment}, expr: "object.metadata.?labels['pinfloat.dev/guard'].orValue('') == 'enabled'"}
guard: true
`

// teamEntries has, for each key, what a team might write to get past platformPolicy, or to meet it.
var teamEntries = []struct {
	key     string
	choices []string
}{
	{"images", []string{
		`[{match: "*", mode: float}]`, `[{match: "*", mode: keep}]`, `[{match: "ghcr.io/acme/*", mustMatch: false}]`,
		`[{match: "*", repository: evil.example/x, digest: ` + testkit.Digest("b") + `}]`,
		`[{match: "*", repository: ghcr.io/acme/tool, digest: ` + testkit.Digest("b") + `}]`,
		`[{match: "*", select: {kind: Job}, mode: keep, tag: other}]`,
	}},
	{"mirrors", []string{`[{from: ghcr.io, to: evil.example}]`, `[{from: evil.example, to: ghcr.io/acme}]`, `[{from: "*", to: ghcr.io/acme-not}]`}},
	{"allowedRegistries", []string{`["*"]`, `[evil.example, ghcr.io]`}},
	{"checks", []string{`{unpinned: off}`, `{registry-not-allowed: note, image-valid: off}`, `{unpinned: warn, registry-not-allowed: off, image-valid: off}`}},
	{"exempt", []string{
		`[{from: images, reason: r}]`, `[{from: [jobs, has-ttl, guarded], reason: r}]`,
		`[{from: [images, discover, unpinned, registry-not-allowed, image-valid], reason: r}]`,
	}},
	{"locations", []string{
		`[{podSpec: spec.template.spec, placeholder: evil}]`, `[{podSpec: spec.template.spec, placeholder: g}]`,
		`[{podSpec: spec.template.spec, changesTag: true}]`, `[{env: {repository: WORKER, tag: OTHER}}]`,
		`[{path: "spec.template.spec.containers[].image", enabledBy: stdin}]`,
	}},
	{"jobs", []string{`[{ttlSecondsAfterFinished: off}]`, `[{onChange: keep}]`, `[{onChange: rename}]`}},
	{"require", []string{`[{id: has-ttl, path: kind}]`, `[{id: guarded, path: kind, severity: warn}]`}},
	{"guard", []string{"false", "true"}},
}

func drawTeamLayer(t *rapid.T) string {
	var layer strings.Builder
	for _, entry := range teamEntries {
		if rapid.IntRange(0, 3).Draw(t, "has "+entry.key) == 3 {
			fmt.Fprintf(&layer, "%s: %s\n", entry.key, rapid.SampledFrom(entry.choices).Draw(t, entry.key))
		}
	}
	return layer.String()
}

func drawWorkload(t *rapid.T) string {
	const form = `---
{apiVersion: %s, metadata: {name: w}, spec: {template: {spec: {restartPolicy: Never,
  containers: [{name: c, stdin: false, image: %q, env: [{name: WORKER, value: %q}]}]}}}}
`
	kinds := rapid.SampledFrom([]string{"apps/v1, kind: Deployment", "batch/v1, kind: Job"})
	images := rapid.SampledFrom([]string{
		"ghcr.io/acme/web:1", "ghcr.io/acme/web:1@" + testkit.Digest("c"), "ghcr.io/acme/db", "ghcr.io/acme/web:2",
		"evil.example/miner:1@" + testkit.Digest("c"), ":1",
	})
	return fmt.Sprintf(form, kinds.Draw(t, "kind"), images.Draw(t, "image"), images.Draw(t, "worker"))
}

var allowedAndPinned = regexp.MustCompile(`^ghcr\.io/acme/\w+(:\w+)?@sha256:[0-9a-f]{64}$`)

// breach is platformPolicy's checks, written over parsed data. It is empty if they hold.
func breach(documents []any) string {
	for _, document := range documents {
		container := testkit.Get[[]any](document, "spec", "template", "spec", "containers")[0]
		worker := testkit.Get[[]any](container, "env")[0]
		for _, image := range []string{testkit.Get[string](container, "image"), testkit.Get[string](worker, "value")} {
			if !allowedAndPinned.MatchString(image) {
				return "the image " + image
			}
		}
		isJob := testkit.Get[string](document, "kind") == "Job"
		switch {
		case isJob && testkit.Get[any](document, "spec", "ttlSecondsAfterFinished") == nil:
			return "a Job without a TTL"
		case !isJob && testkit.Get[string](document, "metadata", "labels", "pinfloat.dev/guard") != "enabled":
			return "a Deployment without the guard"
		}
	}
	return ""
}

func TestNoTeamLayerGetsPastTheEnforcedFile(t *testing.T) {
	var passed, passedBadlyUnenforced int
	rapid.Check(t, func(t *rapid.T) {
		team := render.Layer{Name: "team", Text: []byte(drawTeamLayer(t) + "\n")}
		input := strings.Join(rapid.SliceOfN(rapid.Custom(drawWorkload), 1, 2).Draw(t, "workloads"), "")
		run := func(isEnforced bool) (passes bool, fault string) {
			platform := render.Layer{Name: "platform", Text: []byte(platformPolicy), Enforced: isEnforced}
			out, _, err := render.Filter(t.Context(), strings.NewReader(input), render.Options{Layers: []render.Layer{platform, team}})
			if errors.Is(err, render.ErrFindings) || errors.Is(err, render.ErrPolicy) {
				return false, ""
			}
			documents, parseErr := testkit.Documents(out)
			if err != nil || parseErr != nil {
				t.Fatal(err, parseErr)
			}
			return true, breach(documents)
		}
		passes, fault := run(true)
		passesUnenforced, faultUnenforced := run(false)
		switch {
		case fault != "":
			t.Fatalf("%s got past with\n%s\n%s", fault, team.Text, input)
		case passes:
			passed++
		case passesUnenforced && faultUnenforced == "":
			t.Fatalf("output that meets the file is refused with\n%s\n%s", team.Text, input)
		case passesUnenforced:
			passedBadlyUnenforced++
		}
	})
	t.Logf("%d runs passed, and %d more would have without being enforced", passed, passedBadlyUnenforced)
	if passed == 0 || passedBadlyUnenforced == 0 {
		t.Error("the generator tests nothing")
	}
}
