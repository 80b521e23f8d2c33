package builds

import (
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// maxCandidates bounds the new tags of a series that are looked at, and the tags that may be refused.
const maxCandidates = 10

// registry is the source that asks the image's registry.
type registry struct {
	refresh lock.Refresh
	// listings spares each workload its own search of a long listing.
	listings parallel.Memo[listing]
}

// listing is what a repository's tags hold for one series.
type listing struct {
	// newest has the highest tags, and the highest that are not denied.
	newest []string
	hidden string
}

// Find takes the highest candidate that is allowed, exists, is old enough and meets every condition.
func (r *registry) Find(want Want, batch *lookups.Lookups) (Build, *report.Fault) {
	if want.Untrackable != nil {
		return Build{}, want.Untrackable
	}
	s := search{Want: want, refresh: r.refresh, batch: batch, pending: len(batch.Pending)}
	s.Sightings = []lock.Sighting{}
	// An untracked tag is a series of one.
	candidates := []string{want.Tag}
	if want.Series != nil {
		listed, fault := batch.Tags(want.LookupName)
		if listed == nil {
			return Build{}, unresolved(fault)
		}
		found := r.listingOf(want, listed)
		s.Hidden = found.hidden
		s.IsUnlisted = want.Series.Has(want.locked.Tag) && !slices.Contains(listed, want.locked.Tag)
		if candidates = s.candidates(found.newest, listed); candidates == nil {
			return Build{}, noCandidate(want, found.newest, len(listed))
		}
	}
	return s.among(candidates)
}

func (r *registry) listingOf(want Want, listed []string) listing {
	series := want.Series
	// Where no tag of the series is listed, what is hidden depends on the start.
	key := want.LookupName + " " + series.String() + " " + want.current().Tag
	if want.Denied != nil {
		key += " " + want.Denied.Key
	}
	found, _ := r.listings.Get(key, func() (found listing, _ error) {
		found.newest = series.Newest(listed, maxCandidates)
		reached := want.current().Tag
		if len(found.newest) > 0 && series.IsAbove(found.newest[0], reached) {
			reached = found.newest[0]
		}
		found.hidden = series.Hidden(listed, reached)
		isDenied := func(tag string) bool { return want.whyDenied(tag, "") != "" }
		if slices.ContainsFunc(found.newest, isDenied) {
			allowed := slices.DeleteFunc(slices.Clone(listed), isDenied)
			found.newest = append(found.newest, series.Newest(allowed, maxCandidates)...)
		}
		return found, nil
	})
	return found
}

// candidates returns the tags to try, highest first. None is below the current one, which is
// a candidate even if the listing lacks it, unless that is denied.
func (s *search) candidates(newest, listed []string) (candidates []string) {
	current := s.current()
	candidates = append(slices.Clone(newest), current.Tag, s.Tag)
	// However many tags have come since, one whose clock is running stays a candidate.
	for _, sighting := range s.sighted() {
		if slices.Contains(listed, sighting.Tag) {
			candidates = append(candidates, sighting.Tag)
		}
	}
	isFloor := current.Digest != "" && s.whyDenied(current.Tag, current.Digest) == ""
	candidates = slices.DeleteFunc(candidates,
		func(tag string) bool {
			return !s.fits(tag) || isFloor && tag != current.Tag && !s.Series.IsAbove(tag, current.Tag)
		})
	if len(candidates) == 0 {
		return nil
	}
	slices.SortFunc(candidates, s.Series.Descending)
	return slices.Compact(candidates)
}

func noCandidate(want Want, newest []string, listed int) *report.Fault {
	if len(newest) > 0 {
		return want.leftRange(newest[0], report.ImageRule)
	}
	return &report.Fault{Check: report.ImageNotFound, Message: fmt.Sprintf(
		"cannot be tracked: none of the %d tags of %s is in %s; check track at %s",
		listed, want.LookupName, want.Series, want.Rule.OriginOf("track"))}
}

// unresolved makes a registry's fault, or nil, complete the sentence about an image.
func unresolved(fault *report.Fault) *report.Fault {
	if fault == nil {
		return nil
	}
	return &report.Fault{Check: fault.Check, Message: "cannot be resolved: " + fault.Message}
}
