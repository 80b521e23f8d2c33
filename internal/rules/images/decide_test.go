package images

import (
	"reflect"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/objects"
)

func decisionFor(t *testing.T, policyText, image string, sources func(lock.Entries) builds.Sources) (Decision, *object.Context) {
	t.Helper()
	template := `{apiVersion: v1, kind: PodTemplate, metadata: {name: p}, template: {spec: {containers: [{name: c, image: "` + image + `"}]}}}`
	r := objects.New(t, digests.Replace(policyText), digests.Replace(template))
	entries := lock.Entries{}
	entries.Add(lock.Entry{Repository: "a.example/app", Tag: "1.4.0", Digest: testkit.Digest("a")})
	entries.Add(lock.Entry{Repository: "a.example/app", Tag: "1.4.2", Digest: testkit.Digest("b"), Series: "1.4.*"})
	decider := NewDecider(r.Policy, sources(entries))
	return decider.Decide(Request{Field: &locate.Find(r, false)[0], Target: &r.SelectorTarget}, nil), r
}

func forRender(entries lock.Entries) builds.Sources {
	return builds.ForRender(entries, "and the file lacks it")
}

// describe spells a decision as its result, and then whatever else it holds.
func describe(d Decision) string {
	words := []string{d.Result}
	for _, fact := range []struct {
		holds bool
		word  string
	}{
		{d.Rule != nil, "rule"},
		{d.Result != "" && d.Route().Mirror != nil, "mirror"},
		{d.Build.Digest != "", d.Build.Key()},
		{d.LacksBuild, "lacks-build"},
		{d.IsUnsettled, "unsettled"},
		{d.NeedNamespace != nil, "needs-namespace"},
		{d.Note != "", d.Note},
	} {
		if fact.holds {
			words = append(words, fact.word)
		}
	}
	if d.Fault != nil {
		words = append(words, d.Fault.Check)
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

func TestDecide(t *testing.T) {
	const (
		app    = "a.example/app"
		pin    = "images: [{match: '*', mode: pin}]"
		track  = "images: [{match: '*', track: patch}]"
		mirror = "\nmirrors: [{from: a.example, to: m.example}]"
	)
	for _, c := range []struct {
		policy, image string
		sources       func(lock.Entries) builds.Sources
		want          string
	}{
		{"", app + ":1", forRender, app + ":1"},
		{mirror, app + ":1", forRender, "m.example/app:1 mirror"},
		{pin, app + ":1.4.0", forRender, app + ":1.4.0@$A rule " + app + ":1.4.0"},
		{pin + mirror, "m.example/app:1.4.0@$A", forRender, "m.example/app:1.4.0@$A rule mirror " + app + ":1.4.0"},
		{pin, app + ":2", forRender, "rule unsettled lock-missing"},
		{pin, app + ":2", builds.ForListing, app + ":2 rule lacks-build unsettled"},
		{track, app + ":1.4.0", forRender, app + ":1.4.2@$B rule " + app + " 1.4.*"},
		{track, app + ":1.4.3", forRender, "rule unsettled lock-missing"},
		{track, app + ":1.4.3", builds.ForRunning, app + ":1.4.2@$B rule " + app + " 1.4.*"},
		{track, app, forRender, "rule unsettled image-rule"},
		{pin + "\nexempt: [{from: images, reason: test}]" + mirror, app + ":2", forRender, "m.example/app:2 mirror exempt"},
		{"images: [{match: '*', select: {namespace: prod}}]", app + ":1@$A", forRender, app + ":1@$A needs-namespace"},
		{"", ":1", forRender, "image-valid"},
		{pin, "auto", forRender, "left to Istio"},
	} {
		d, r := decisionFor(t, c.policy, c.image, c.sources)
		if got := describe(d); got != digests.Replace(c.want) {
			t.Errorf("%q on %s: got %q", c.policy, c.image, got)
		}
		if !reflect.DeepEqual(r.Log, &object.Log{KeepChanges: true}) || r.Node.Edited() {
			t.Errorf("%q on %s: Decide recorded %v", c.policy, c.image, r.Log)
		}
	}
}
