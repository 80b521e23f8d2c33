package status

import (
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func TestTwoIndexes(t *testing.T) {
	const repository = "r.example/app"
	answers := testkit.Answers{}
	hold := func(digit string, contents lookup.ImageContents) imageref.Ref {
		ref := imageref.Ref{Repository: repository, Digest: testkit.Digest(digit)}
		answers["contents "+ref.String()] = lookup.Answer{Contents: contents}
		return ref
	}
	// The manifests 1 and 2 have one config, and 3 to 5 have their own. The registry lacks 8 and 9.
	for manifest, config := range map[string]string{"1": "a", "2": "a", "3": "b", "4": "c", "5": "d"} {
		hold(manifest, lookup.ImageContents{Config: testkit.Digest(config)})
	}
	// index takes the manifests for amd64 and arm64, or one manifest that stands alone.
	index := func(digit, manifests string) imageref.Ref {
		amd, arm, isIndex := strings.Cut(manifests, " ")
		if amd, arm = testkit.Digest(amd), testkit.Digest(arm); !isIndex {
			return imageref.Ref{Repository: repository, Digest: amd}
		}
		return hold(digit, lookup.ImageContents{Manifests: []string{amd, arm}, Platforms: map[string]string{amd: "linux/amd64", arm: "linux/arm64/v8"}})
	}
	for name, c := range map[string]struct {
		running, wanted, node string
		want                  report.State
	}{
		"the same images":                       {"1 3", "1 3", "", report.Current},
		"other manifests of the same configs":   {"1 3", "2 3", "", report.Current},
		"all rebuilt":                           {"1 3", "4 5", "", report.Stale},
		"one rebuilt":                           {"1 3", "2 4", "", report.Unknown},
		"another platform rebuilt":              {"1 3", "2 4", "linux/amd64", report.Current},
		"the node's platform rebuilt":           {"1 3", "2 4", "linux/arm64", report.Stale},
		"one platform of the running index":     {"3 1", "2", "", report.Current},
		"one image that is in the wanted index": {"2", "3 1", "", report.Current},
		"a mirror with one platform":            {"1 8", "4 9", "", report.Stale},
		"that mirror, with the same config":     {"1 8", "2 9", "", report.Current},
		"the rebuilt image was cleaned up":      {"8 3", "4 3", "", report.Unknown},
		"all running images were cleaned up":    {"8 9", "4 5", "linux/amd64", report.Unknown},
		"all wanted images are gone":            {"1 3", "8 9", "", report.Unknown},
	} {
		running, wanted := index("e", c.running), index("f", c.wanted)
		resolver := lookups.Resolver{Connect: answers.Connect}
		var got report.State
		testkit.Must(t, resolver.Rounds(t.Context(), func() []lookup.Request {
			builds := comparison{batch: resolver.Lookups(), wanted: wanted, node: c.node}
			got, _ = builds.stateOf(parseImageID(running.String()))
			return builds.batch.Pending
		}))
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
