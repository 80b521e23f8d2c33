//go:build corpus

package corpus

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// adviceSetups draw out the messages. A rule resolves live, which stands in for running lock after each edit.
var adviceSetups = map[string]setup{
	"no policy":                {},
	"float":                    {policy: `images: [{match: "*", mode: float}]`},
	"roll":                     {policy: `images: [{match: "*", mode: float, rollOnChange: true, resolve: live}]`},
	"pin":                      {policy: `images: [{match: "*", mode: pin, resolve: live}]`},
	"unpinned":                 {policy: `checks: {unpinned: warn, mutable-tag: warn}`},
	"mirror":                   {policy: `mirrors: [{from: "*", to: "mirror.test/{registry}"}]`},
	"air gap":                  {policy: airGap},
	"secret":                   {policy: `mirrors: [{from: "*", to: "mirror.test/{registry}", pullSecret: regcred}]`},
	"pin and mirror":           {policy: "images: [{match: '*', mode: pin, resolve: live}]\nmirrors: [{from: '*', to: 'mirror.test/{registry}', pullSecret: regcred}]"},
	"no discovery":             {policy: "images: [{match: '*', mode: pin, resolve: live}]\ndiscover: []"},
	"mirror without discovery": {policy: "mirrors: [{from: '*', to: 'mirror.test/{registry}', pullSecret: regcred}]\ndiscover: []"},
	"allowed":                  {policy: `allowedRegistries: [mirror.test]`},
	"signatures":               {policy: `signatures: [{match: "*", key: cosign.pub}]`},
	"hooks":                    {policy: airGap, host: "helm3"},
}

// setup is a user's policy, the layers in which the user follows a suggestion, and the host.
type setup struct {
	policy, added, further string
	host                   render.Host
}

// everyBuild is a registry in which each tag exists, and is signed.
type everyBuild struct{}

func (r everyBuild) Connect([]lookup.Host) (lookup.Registry, error) { return r, nil }

func (everyBuild) Answer(_ context.Context, requests []lookup.Request) (answers []lookup.Answer, err error) {
	for _, request := range requests {
		answers = append(answers, lookup.Answer{Digest: fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(request.Reference))), IsSigned: true})
	}
	return answers, nil
}

func (s setup) findings(t *testing.T, c chart) []report.Finding {
	t.Helper()
	var manifests render.Manifests
	testkit.Must(t, manifests.Read(c.name, bytes.NewReader(c.text)))
	listing, err := render.Images(t.Context(), &manifests, render.Options{
		Layers: []render.Layer{{Name: "policy", Text: []byte(s.policy)}, {Name: "added", Text: []byte(s.added)}, {Name: "further", Text: []byte(s.further)}}, Host: s.host,
		Connect: everyBuild{}.Connect,
	})
	if err != nil && !listing.Failed(false) {
		t.Fatalf("%s under %+v: %v", c.name, s, err)
	}
	return slices.Concat(listing.Findings, listing.Notes)
}

var quotedImage = regexp.MustCompile(`^(?:image )?"([^"]+)"`)

func imageIn(f report.Finding) imageref.Ref {
	if quoted := quotedImage.FindStringSubmatch(f.Message); quoted != nil {
		return imageref.Parse(quoted[1])
	}
	return imageref.Ref{}
}

// isAboutTheSame goes by the last part of an image's name, which a mirror keeps.
func isAboutTheSame(a, b report.Finding) bool {
	first, second := imageIn(a).Repository, imageIn(b).Repository
	if a.Kind != b.Kind || a.Name != b.Name || a.Container != b.Container {
		return false
	}
	if first == "" || second == "" {
		return a.Path == b.Path
	}
	return path.Base(first) == path.Base(second)
}

func TestEachSuggestionWorksTheFirstTime(t *testing.T) {
	all := charts(t)
	for name, start := range adviceSetups {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			followed := map[string]int{}
			for _, c := range all {
				followEachSuggestion(t, c, start, followed)
			}
			if len(followed) == 0 {
				t.Error("no suggestion was followed")
			}
			for _, check := range slices.Sorted(maps.Keys(followed)) {
				t.Logf("%s: %d suggestions followed", check, followed[check])
			}
		})
	}
}

func followEachSuggestion(t *testing.T, c chart, start setup, followed map[string]int) {
	t.Helper()
	before := start.findings(t, c)
	results := map[setup][]report.Finding{}
	for _, finding := range before {
		edits := suggestedBy(finding, start)
		if edits == nil && !isForTheChart.MatchString(finding.Message) {
			t.Errorf("%s: this test cannot follow %q", c.name, finding.Message)
		}
		for _, edited := range edits {
			if _, isKnown := results[edited]; !isKnown {
				results[edited] = edited.findings(t, c)
			}
			followed[finding.Check]++
			for _, later := range results[edited] {
				isAlike := func(f report.Finding) bool {
					return f.Check == later.Check && f.Path == later.Path && isAboutTheSame(f, later)
				}
				// An image that failed its rule had no result, so it now gets the warnings and notes of any image.
				isFirstResult := finding.Check == report.ImageRule && later.Severity != report.Error
				if isAlike(finding) || isAboutTheSame(finding, later) && !slices.ContainsFunc(before, isAlike) && !isFirstResult {
					t.Errorf("%s: %s\nunder %s\nleads to [%s] %s", c.name, finding.Message, strings.TrimSpace(edited.policy+"\n"+edited.added+"\n"+edited.further), later.Check, later.Message)
				}
			}
		}
	}
}

func TestTheSuggestedLockCommandEndsLockMissing(t *testing.T) {
	for _, c := range charts(t) {
		var manifests render.Manifests
		testkit.Must(t, manifests.Read(c.name, bytes.NewReader(c.text)))
		policy := testkit.WriteFile(t, t.TempDir(), "pinfloat.yaml", "images: [{match: '*', mode: pin, chartDigest: keep}]")
		options := render.Options{Layers: render.FileLayers(policy), Empty: render.AllowEmpty}
		if listing, _ := render.Images(t.Context(), &manifests, options); !listing.Has(report.LockMissing) {
			continue
		}
		online := options
		online.Connect = everyBuild{}.Connect
		update, err := render.Lock(t.Context(), &manifests, online, render.LockOptions{})
		if err == nil {
			_, err = update.Write(t.Context())
		}
		if listing, afterwards := render.Images(t.Context(), &manifests, options); err != nil || afterwards != nil {
			t.Errorf("%s: lock gives %v, and the next run %v", c.name, err, listing.Findings)
		}
	}
}
