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

// countMoves wants a series to have just the tags of its start's variant, apart from those that are a date in one and not in the other.
func countMoves(t *testing.T, track *tags.Track, series tags.Series, start string, others []string) (moves int) {
	variant := variantOf(start)
	for _, other := range others {
		if _, err := track.From(other); err != nil || other == start {
			continue
		}
		switch isSame := variantOf(other) == variant; {
		case series.Has(other) && isSame:
			moves++
		case series.Has(other), isSame && len(other) == len(start):
			t.Errorf("from %s, %s in %s is %t", start, other, series, series.Has(other))
		}
	}
	return moves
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
	for _, listed := range byRepository {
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
			moves += countMoves(t, track, series, start, slices.Concat(listed, withEachNumberRaised(start)))
		}
	}
	t.Logf("%d tags: %d start a series, %d are ambiguous, and %d moves keep their variant", all, starts, ambiguous, moves)
	if starts < all/2 || moves < starts {
		t.Error("too few tags can be tracked")
	}
}
