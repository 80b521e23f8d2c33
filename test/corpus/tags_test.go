//go:build corpus

package corpus

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/oci/tags"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

// tagsVariable names a file with a repository on each line, a tab, and tags that spaces separate.
const tagsVariable = "PINFLOAT_TAGS"

// mayMove states the manual's rule in another way than the code does.
var mayMove = regexp.MustCompile(`^(v|community-|enterprise-)?\d+(\.\d+)*([-_]\d{1,3}(-|$))?|(alpine|debian)-?\d+(\.\d+)*|-(r|ls|p)\d+\b|-20\d{6}\b`)

var digits = regexp.MustCompile(`\d+`)

func variantOf(tag string) string {
	return mayMove.ReplaceAllStringFunc(tag, func(part string) string { return digits.ReplaceAllString(part, "#") })
}

// withEachNumberRaised gives the neighbours that a repository may publish later.
func withEachNumberRaised(tag string) (neighbours []string) {
	for _, at := range digits.FindAllStringIndex(tag, -1) {
		if last := tag[at[1]-1]; last < '9' && at[1]-at[0] < len("2000") {
			neighbours = append(neighbours, tag[:at[1]-1]+string(last+1)+tag[at[1]:])
		}
	}
	return neighbours
}

func TestTrackingKeepsTheVariantOfRealTags(t *testing.T) {
	t.Parallel()
	byRepository := map[string][]string{}
	for line := range strings.Lines(testkit.ReadFile(t, os.Getenv(tagsVariable))) {
		if repository, build, _ := strings.Cut(line, "\t"); !strings.HasPrefix(line, "#") {
			byRepository[repository] = append(byRepository[repository], strings.Fields(build)...)
		}
	}
	// Every narrower track allows a part of what this one does.
	track, err := tags.ParseTrack("major")
	testkit.Must(t, err)
	var all, starts, ambiguous, moves int
	for repository, listed := range byRepository {
		for _, start := range listed {
			all++
			series, err := track.From(start)
			if err != nil {
				if strings.Contains(err.Error(), "ambiguous") {
					ambiguous++
				}
				continue
			}
			starts++
			variant := variantOf(start)
			for _, other := range slices.Concat(listed, withEachNumberRaised(start)) {
				if _, err := track.From(other); err != nil || other == start {
					continue
				}
				if isSame := variantOf(other) == variant; series.Has(other) && !isSame || isSame && !series.Has(other) && len(other) == len(start) {
					t.Errorf("%s: from %s, %s in %s is %t", repository, start, other, series, series.Has(other))
				} else if isSame {
					moves++
				}
			}
		}
	}
	t.Logf("%d tags: %d start a series, %d are ambiguous, and %d moves keep their variant", all, starts, ambiguous, moves)
	if starts < all/2 || moves < starts {
		t.Error("too few tags can be tracked")
	}
}
