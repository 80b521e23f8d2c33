//go:build corpus

package corpus

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/render"
)

// The enforced pass reads edited objects by another way than the first, and must see the same.
func TestAFileThatIsAloneGivesTheSameWhenEnforced(t *testing.T) {
	const platform = `
discover: all
images: [{match: "docker.io/**:*"}]
mirrors: [{from: quay.io, to: mirror.example/quay}]
allowedRegistries: [mirror.example, docker.io]
jobs: [{onChange: rename}]
checks: {unpinned: warn, registry-not-allowed: warn, mutable-tag: warn}
require: [{select: {kind: Deployment}, path: metadata.labels.team, severity: warn}]
`
	findings := 0
	for _, c := range charts(t) {
		run := func(isEnforced bool) (out []byte, found []string) {
			layers := []render.Layer{{Name: "platform", Text: []byte(platform), Enforced: isEnforced}}
			out, result, err := render.Filter(t.Context(), bytes.NewReader(c.text), render.Options{Layers: layers})
			testkit.Must(t, err)
			for _, f := range slices.Concat(result.Findings, result.Notes) {
				found = append(found, fmt.Sprint(f.Severity, " ", f.Check, " ", f.Kind, "/", f.Name, " ", f.Path))
			}
			slices.Sort(found)
			return out, found
		}
		plain, foundPlain := run(false)
		enforced, foundEnforced := run(true)
		if !bytes.Equal(plain, enforced) || !slices.Equal(foundPlain, foundEnforced) {
			t.Errorf("%s: as a layer it finds\n%q\nand enforced\n%q", c.name, foundPlain, foundEnforced)
		}
		findings += len(foundPlain)
	}
	t.Logf("%d findings agree", findings)
	if findings == 0 {
		t.Error("there was no finding to compare")
	}
}

func TestTheGuardAddsOnlyItsLabel(t *testing.T) {
	ownLabels := regexp.MustCompile(`^(Deployment|StatefulSet|DaemonSet|CronJob)\.metadata\.labels(\.pinfloat\.dev/guard)?$`)
	onlyLabel := map[string]any{"pinfloat.dev/guard": "enabled"}
	labelled := 0
	for _, c := range charts(t) {
		compare("", c.documents, c.rewrite(t, noJobDefaults+"guard: true"), func(path string, before, after any) {
			isLabel := after == "enabled" || maps.Equal(testkit.Get[map[string]any](after), onlyLabel)
			switch {
			case reflect.DeepEqual(before, after):
			case ownLabels.MatchString(path) && before == nil && isLabel:
				labelled++
			default:
				t.Errorf("%s: %s changed from %v to %v", c.name, path, before, after)
			}
		})
	}
	if labelled == 0 {
		t.Error("no workload got the label")
	}
	t.Logf("%d workloads got the label", labelled)
}
