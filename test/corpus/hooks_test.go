//go:build corpus

package corpus

import (
	"maps"
	"testing"

	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// hooks returns the chart's hooks as kind/name, read with none of pinfloat's code.
func (c chart) hooks() map[string]bool {
	hooks := map[string]bool{}
	for _, document := range c.documents {
		if testkit.Get[string](document, "metadata", "annotations", "helm.sh/hook") != "" {
			hooks[testkit.Get[string](document, "kind")+"/"+testkit.Get[string](document, "metadata", "name")] = true
		}
	}
	return hooks
}

func TestUnderHelm3JustTheHooksThatWouldChangeAreReported(t *testing.T) {
	const mirror = noJobDefaults + `discover: all
mirrors: [{from: "*", to: "mirror.test/{registry}", pullSecret: regcred}]
checks: {hook-not-rewritten: warn}
`
	underHelm3 := pipeline.Options{Keep: pipeline.Changes, Purpose: pipeline.ToPreview, Host: pipeline.Helm3}
	images, affected := 0, 0
	for _, c := range charts(t) {
		hooks := c.hooks()
		rewritten, everything := c.run(t, mirror, c.text, pipeline.Options{Keep: pipeline.Changes})
		want, got := map[string]bool{}, map[string]bool{}
		for _, change := range everything.Changes {
			if object := change.Kind + "/" + change.Name; hooks[object] {
				want[object] = true
			}
		}
		_, result := c.run(t, mirror, c.text, underHelm3)
		for _, f := range result.Findings {
			if f.Check == report.HookNotRewritten {
				got[f.Kind+"/"+f.Name] = true
				images++
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s: reported %v, want %v", c.name, got, want)
		}
		for _, change := range result.Changes {
			if hooks[change.Kind+"/"+change.Name] {
				t.Errorf("%s: the hook %s is changed", c.name, change.Name)
			}
		}
		if _, again := c.run(t, mirror, rewritten, underHelm3); again.Has(report.HookNotRewritten) {
			t.Errorf("%s: hooks that are as the policy wants are reported: %v", c.name, again.Findings)
		}
		affected += min(len(got), 1)
	}
	if t.Logf("%d images in the hooks of %d charts", images, affected); images == 0 {
		t.Error("the corpus has no hook with an image")
	}
}
