package builds

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/lock"
)

// sighted returns what earlier runs have seen for the want's entry.
func (s *search) sighted() []lock.Sighting {
	if s.Rule.MinAge == 0 {
		return nil
	}
	sighted := slices.Clone(s.refresh.Sightings[s.entry().Key()])
	// A clock that runs under an earlier key goes on under the new one.
	for _, other := range s.others {
		for _, sighting := range s.refresh.Sightings[other.Key()] {
			if !slices.ContainsFunc(sighted, func(known lock.Sighting) bool { return known.Tag == sighting.Tag }) {
				sighted = append(sighted, sighting)
			}
		}
	}
	return sighted
}

// mustWait records that a tag holds a digest now, and reports whether it has not done so for minAge yet.
func (s *search) mustWait(tag, digest string) bool {
	if s.Rule.MinAge == 0 || !s.isUpdate(tag, digest) {
		return false
	}
	now := s.refresh.Now
	sighting := lock.Sighting{Tag: tag, Digest: digest, Since: now}
	for _, earlier := range s.sighted() {
		switch {
		case earlier.Tag != tag:
		// A vendor mends a bad push by moving the tag, so a digest that its tag has left never ripens.
		case earlier.Digest != digest:
			sighting.Moves = earlier.Moves + 1
		// A time in the future comes from a clock that was wrong.
		case !earlier.Since.After(now):
			sighting = earlier
		}
	}
	isRipe := now.Sub(sighting.Since) >= s.Rule.MinAge
	if isRipe {
		sighting.Moves = 0
	}
	// A build that is taken keeps its sighting too, since the next run may start from the old lock file again.
	s.Sightings = append(s.Sightings, sighting)
	if isRipe || s.refresh.SkipsMinAge {
		return false
	}
	s.Waiting = append(s.Waiting, sighting)
	return true
}

// isUpdate is false for a first pin, for the locked build itself, for a
// tag that the chart has moved to, and for a step back from a denied build.
func (s *search) isUpdate(tag, digest string) bool {
	switch {
	case s.locked.Digest == "" && s.others == nil, tag == s.locked.Tag && digest == s.locked.Digest:
		return false
	case s.current().Digest == "":
		// A tag below the chart's is a candidate only where the chart's is denied.
		return tag != s.Tag && !s.Series.IsBelow(tag, s.Tag)
	}
	return s.Series == nil || !s.Series.IsAbove(s.locked.Tag, tag)
}

// keepSightings keeps the clocks of the tags that were not tried, since a higher one was taken.
func (s *search) keepSightings(untried []string) {
	for _, sighting := range s.sighted() {
		if slices.Contains(untried, sighting.Tag) && s.isUpdate(sighting.Tag, sighting.Digest) {
			s.Sightings = append(s.Sightings, sighting)
		}
	}
}
