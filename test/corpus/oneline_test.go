//go:build corpus

package corpus

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// organisation is the registry and first folder that most of a chart's images are under, or "" if it has none.
func organisation(t *testing.T, c chart) (most string) {
	t.Helper()
	// The guesses are left out, since they are more often a helper of another organisation.
	_, result := c.run(t, "discover: []", c.text, pipeline.Options{Keep: pipeline.Images})
	if result.Images.Final == nil {
		_, result = c.run(t, "", c.text, pipeline.Options{Keep: pipeline.Images})
	}
	counts := map[string]int{}
	for _, image := range result.Images.Final {
		segments := strings.Split(image.Names[0], "/")
		owner := strings.Join(segments[:min(2, len(segments)-1)], "/")
		if counts[owner]++; counts[owner] > counts[most] {
			most = owner
		}
	}
	return most
}

func errorsAmong(findings []report.Finding) []report.Finding {
	return slices.DeleteFunc(findings, func(f report.Finding) bool { return f.Severity != report.Error })
}

// lastOffer matches the text to paste that ends a message.
var lastOffer = regexp.MustCompile(`(?:add (exempt|locations): \[(\{.*\})\]|put (\{[^{}]*\}) first under (images))$`)

// withOffers returns a layer that has the text which each finding ends in.
func withOffers(t *testing.T, findings []report.Finding) (layer string) {
	t.Helper()
	entries := map[string][]string{}
	for _, f := range findings {
		offer := lastOffer.FindStringSubmatch(f.Message)
		if offer == nil {
			t.Fatalf("no text to paste ends %q", f.Message)
		}
		entries[offer[1]+offer[4]] = append(entries[offer[1]+offer[4]], offer[2]+offer[3])
	}
	for key, all := range entries {
		layer += key + ": [" + strings.Join(all, ", ") + "]\n"
	}
	return layer
}

func TestOneLineOfPolicyIsEnough(t *testing.T) {
	all := charts(t)
	for mode, leastPercent := range map[string]int{"float": 97, "pin, resolve: live": 90} {
		withImages, failed := 0, 0
		for _, c := range all {
			owner := organisation(t, c)
			if owner == "" {
				continue
			}
			withImages++
			s := setup{policy: fmt.Sprintf("images: [{match: '%s/**', mode: %s}]", owner, mode)}
			faults := errorsAmong(s.findings(t, c))
			if len(faults) == 0 {
				continue
			}
			failed++
			t.Logf("%s, %s: %d errors, such as: %s", c.name, mode, len(faults), faults[0].Message)
			s.added = withOffers(t, faults)
			if left := errorsAmong(s.findings(t, c)); len(left) > 0 {
				t.Errorf("%s: after pasting\n%s%v", c.name, s.added, left)
			}
		}
		t.Logf("mode: %s: %d of the %d charts with images pass", mode, withImages-failed, withImages)
		if withImages == 0 || 100*(withImages-failed) < leastPercent*withImages {
			t.Errorf("mode: %s: fewer than %d%% pass", mode, leastPercent)
		}
	}
}
