package images

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/objects"
)

var digests = strings.NewReplacer("$A", testkit.Digest("a"), "$B", testkit.Digest("b"))

// plan decides one image of a PodTemplate. The lock file has a.example/app:1 as $A.
func plan(t *testing.T, policyText, image string, refresh *lock.Refresh) (*Plan, *lookups.Lookups) {
	t.Helper()
	o := `{apiVersion: v1, kind: PodTemplate, metadata: {name: p}, template: {spec: {containers: [{image: "` + image + `"}]}}}`
	r := objects.New(t, digests.Replace(policyText), digests.Replace(o))
	entries := lock.Entries{}
	entries.Add(lock.Entry{Repository: "a.example/app", Tag: "1", Digest: testkit.Digest("a")})
	batch := new(lookups.Resolver).Lookups()
	sources := builds.ForRender(entries, "and the file lacks it")
	if refresh != nil {
		sources = builds.ForLock(entries, *refresh)
	}
	return NewRules(r.Policy, sources).Plan(r, locate.Find(r, false), false, batch), batch
}

func TestWhatBecomesOfAnImage(t *testing.T) {
	const mirror = "\nmirrors: [{from: a.example, to: m.example/a}]"
	for _, c := range []struct{ rules, image, want string }{
		{"[]", "app:1@$B", ""},
		{"[{match: app}]", "app:1@$B", "image=app:1 imagePullPolicy=Always"},
		{"[{match: app}]", "app@$B", "image-rule"},
		{"[{match: app, tag: '2'}]", "app:", "image=app:2 imagePullPolicy=Always"},
		{"[{match: app, tag: '1', mode: keep}]", "app:2@$B", "image=app:1 tag-downgrade"},
		{"[{match: app, repository: other, mode: keep}]", "app:1@$B", "image=other:1@$B"},
		{"[{match: app, digest: $A}]", "app:1@$B", "image=app:1@$A imagePullPolicy=IfNotPresent"},
		{"[{match: app, mode: pin}]", "app@$B", "image-rule"},
		{"[{match: app, mode: pin, chartDigest: replace}]", "app@$B", "image-rule"},
		{"[{match: app, mode: pin, chartDigest: keep}]", "app@$B", "imagePullPolicy=IfNotPresent"},
		{"[{match: app, digest: $A}]", "app@$B", "image=app@$A imagePullPolicy=IfNotPresent"},
		{"[{match: a.example/app, mode: pin, tag: '1'}]", "a.example/app@$B", "image=a.example/app:1@$A imagePullPolicy=IfNotPresent"},
		{"[{match: app, mode: pin}]", "app:1", "lock-missing"},
		{"[{match: app, mode: keep}, {match: '*'}]", "app:1", ""},
		{"[{match: app, mode: keep, pullPolicy: IfNotPresent}]", "app", "imagePullPolicy=IfNotPresent stale-latest"},
		{"[{match: '*', mode: pin}]" + mirror, "a.example/app:1@$B", "image=m.example/a/app:1@$A imagePullPolicy=IfNotPresent chart-digest"},
		{"[{match: '*', mode: pin}]" + mirror, "m.example/a/app:1", "image=m.example/a/app:1@$A imagePullPolicy=IfNotPresent"},
		{"[{match: '*', rollOnChange: true}]", "a.example/app:1", `imagePullPolicy=Always dev/digests"]=a.example/app:1@$A`},
		{"[]" + mirror, "a.example/app:", "image-valid"},
		{"[{match: '*'}]", "auto", ""},
	} {
		p, batch := plan(t, "images: "+c.rules, c.image, nil)
		p.Write()
		p.Check()
		if got := objects.Outcome(p.Context); got != digests.Replace(c.want) || batch.Pending != nil {
			t.Errorf("%s on %s: got %q and the questions %v", c.rules, c.image, got, batch.Pending)
		}
	}
}

func TestWhatAPlanAsks(t *testing.T) {
	const pin = "images: [{match: '*', mode: pin}]"
	for _, c := range []struct {
		policy, image string
		refresh       *lock.Refresh
		want          string
	}{
		{"images: [{match: '*', mode: pin, resolve: live}]", "a.example/app:1", nil, "[{digest a.example/app:1 <nil>}]"},
		{pin, "a.example/app:1", &lock.Refresh{}, "[]"},
		{pin, "a.example/app:1", &lock.Refresh{All: true}, "[{digest a.example/app:1 <nil>}]"},
		{pin, "app", &lock.Refresh{}, "[{digest docker.io/library/app:latest <nil>}]"},
		{pin + "\nmirrors: [{from: b.example, to: m.example}]", "b.example/app:1", &lock.Refresh{}, "[{digest m.example/app:1 <nil>}]"},
		{pin + "\nmirrors: [{from: b.example, to: m.example, lookup: source}]", "b.example/app:1", &lock.Refresh{}, "[{digest b.example/app:1 <nil>}]"},
	} {
		p, batch := plan(t, c.policy, c.image, c.refresh)
		if got := fmt.Sprint(batch.Pending); got != c.want || p.Node.Edited() {
			t.Errorf("%s on %s: asked %s, and recorded %q", c.policy, c.image, got, objects.Outcome(p.Context))
		}
	}
}

func TestASiteThatDoesNotReadBackFails(t *testing.T) {
	p, _ := plan(t, "images: [{match: app, mode: keep}]", "app:1", nil)
	p.Set(object.At{Node: p.images[0].Field.Node}, yamledit.String("other:1"))
	p.Write()
	if got := objects.Outcome(p.Context); got != "image=other:1 image-rule" || !strings.Contains(p.Log.Findings[0].Message, "would read as other:1") {
		t.Errorf("got %q, %v", got, p.Log.Findings)
	}
}
