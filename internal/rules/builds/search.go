package builds

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Condition returns a refusal for a candidate that it passes over, with the id of the check
// that would fail it. Any other fault ends the search.
type Condition func(tag, digest string, batch *lookups.Lookups) (refusal, fault *report.Fault)

// search is one go at the candidates for a want.
type search struct {
	Want
	Search
	refresh lock.Refresh
	batch   *lookups.Lookups
	// pending is how many look-ups the batch had at the start.
	pending int
	// refusals counts the tags that are missing or fail a condition. absence is the fault of the first that is missing.
	refusals int
	absence  *report.Fault
	// refused is the highest build that fails a condition, and denied the highest that is denied.
	refused, denied lock.Entry
	// isCurrentTagDenied says that the locked tag has moved to a denied build.
	isCurrentTagDenied bool
}

func (s *search) build(tag, digest string) lock.Entry {
	entry := s.current().WithDigest(digest)
	entry.Tag = tag
	return entry
}

// among takes the candidates highest first.
func (s *search) among(candidates []string) (Build, *report.Fault) {
	for i, tag := range candidates {
		if s.refusals == maxCandidates {
			break
		}
		digest, isTaken, fault := s.try(tag)
		if fault != nil || len(s.batch.Pending) > s.pending {
			return Build{}, unresolved(fault)
		}
		if isTaken {
			s.keepSightings(candidates[i+1:])
			return Build{Entry: s.build(tag, digest), Search: &s.Search}, nil
		}
	}
	return s.withoutCandidate()
}

// try asks the cheap questions first, so that a young or denied build costs no signature check.
func (s *search) try(tag string) (digest string, isTaken bool, fault *report.Fault) {
	if s.isDenied(tag, "") {
		return "", false, nil
	}
	digest, fault = s.batch.Digest(imageref.Ref{Repository: s.LookupName, Tag: tag})
	if fault != nil && fault.Check == report.ImageNotFound {
		s.absence = cmp.Or(s.absence, fault)
		s.refuse(tag, &report.Fault{Check: fault.Check, Message: "it is not in the registry"})
		return "", false, nil
	}
	if digest == "" || s.isDenied(tag, digest) || s.mustWait(tag, digest) {
		return "", false, fault
	}
	for _, condition := range s.Conditions {
		refusal, fault := condition(tag, digest, s.batch)
		if refusal != nil {
			s.refused = cmp.Or(s.refused, s.build(tag, digest))
			s.refuse(tag, refusal)
		}
		if refusal != nil || fault != nil || len(s.batch.Pending) > s.pending {
			return "", false, fault
		}
	}
	return digest, true, nil
}

func (s *search) refuse(tag string, refusal *report.Fault) {
	s.refusals++
	s.PassedOver = append(s.PassedOver, PassedTag{tag, refusal.Check, refusal.Message})
}

func (s *search) isDenied(tag, digest string) bool {
	why := s.whyDenied(tag, digest)
	if why == "" {
		return false
	}
	s.denied = cmp.Or(s.denied, s.build(tag, digest))
	s.isCurrentTagDenied = s.isCurrentTagDenied || tag == s.current().Tag
	s.PassedOver = append(s.PassedOver, PassedTag{tag, report.ImageDenied, why})
	return true
}

// withoutCandidate keeps the locked build where the others only wait or are denied.
// Otherwise it gives a build that is refused, so that the check which refuses it does so by name.
func (s *search) withoutCandidate() (Build, *report.Fault) {
	current := s.current()
	switch {
	case current.Digest != "" && (s.Waiting != nil || s.isCurrentTagDenied):
		return Build{Entry: current, Search: &s.Search}, nil
	case s.Waiting != nil && s.refused.Digest == "" && s.denied.Tag == "":
		return Build{Search: &s.Search}, &report.Fault{Check: report.LockMissing, Message: fmt.Sprintf(
			"has no locked build in %s, and %s waits for minAge; to take it at once, add --only %s --now",
			s.entry().Series, s.Waiting[0].Tag, s.Repository)}
	case s.refused.Digest != "":
		return s.lastResort(s.refused), nil
	case s.denied.Tag == "":
		return Build{Search: &s.Search}, unresolved(s.absence)
	// Only a tracked image needs a digest to get its tag.
	case s.denied.Digest != "", s.Series == nil:
		return s.lastResort(s.denied), nil
	}
	digest, fault := s.batch.Digest(imageref.Ref{Repository: s.LookupName, Tag: s.denied.Tag})
	return s.lastResort(s.denied.WithDigest(digest)), unresolved(fault)
}

func (s *search) lastResort(entry lock.Entry) Build {
	s.IsLastResort = true
	s.PassedOver = slices.DeleteFunc(s.PassedOver, func(passed PassedTag) bool { return passed.Tag == entry.Tag })
	return Build{Entry: entry, Search: &s.Search}
}
