package builds

import (
	"fmt"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// maxCandidates bounds the tags of a series that are tried.
const maxCandidates = 10

// Condition says why a candidate is passed over, or nothing if it will do. A fault ends the search.
type Condition func(tag, digest string, batch *lookups.Lookups) (whyNot string, fault *report.Fault)

// registry is the source that asks the image's registry.
type registry struct {
	// newest spares each workload its own search of a long listing.
	newest parallel.Memo[[]string]
}

// Find takes the highest candidate that meets every condition. If none does it takes the
// highest as a last resort, so that the audit refuses it by name.
func (r *registry) Find(want Want, batch *lookups.Lookups) (Build, *report.Fault) {
	pending := len(batch.Pending)
	candidates, fault := r.candidates(want, batch)
	if candidates == nil {
		return Build{}, fault
	}
	var highest Build
	var passed []PassedTag
	for _, tag := range candidates {
		digest, fault := batch.Digest(imageref.Ref{Repository: want.LookupName, Tag: tag})
		whyNot := ""
		if passed != nil && fault != nil && fault.Check == report.ImageNotFound {
			whyNot, fault = "it is not in the registry", nil
		}
		for _, condition := range want.Conditions {
			if digest != "" && whyNot == "" && fault == nil {
				whyNot, fault = condition(tag, digest, batch)
			}
		}
		if fault != nil || len(batch.Pending) > pending {
			return Build{}, unresolved(fault)
		}
		build := Build{Entry: want.entry().WithDigest(digest), PassedOver: passed}
		build.Tag = tag
		if whyNot == "" {
			return build, nil
		}
		if passed == nil {
			highest = build
		}
		passed = append(passed, PassedTag{tag, whyNot})
	}
	highest.PassedOver = passed[1:]
	highest.IsLastResort = true
	return highest, nil
}

// candidates returns the tags to try, highest first. An untracked tag is a series of one. A tracked
// one never goes below its current tag, which is a candidate even if the listing lacks it.
func (r *registry) candidates(want Want, batch *lookups.Lookups) (candidates []string, fault *report.Fault) {
	series, floor := want.Series, want.entry().Tag
	if series == nil {
		return []string{want.Tag}, nil
	}
	listed, fault := batch.Tags(want.LookupName)
	if listed == nil {
		return nil, unresolved(fault)
	}
	newest, _ := r.newest.Get(want.LookupName+" "+series.String(), func() ([]string, error) {
		return series.Newest(listed, maxCandidates), nil
	})
	for _, tag := range newest {
		if series.IsAbove(tag, floor) {
			candidates = append(candidates, tag)
		}
	}
	if series.Has(floor) && len(candidates) < maxCandidates {
		candidates = append(candidates, floor)
	}
	if candidates == nil {
		return nil, &report.Fault{Check: report.ImageNotFound, Message: fmt.Sprintf(
			"cannot be tracked: none of the %d tags of %s is in %s; check track at %s",
			len(listed), want.LookupName, series, want.Rule.OriginOf("track"))}
	}
	return candidates, nil
}

// unresolved makes a registry's fault, or nil, complete the sentence about an image.
func unresolved(fault *report.Fault) *report.Fault {
	if fault == nil {
		return nil
	}
	return &report.Fault{Check: fault.Check, Message: "cannot be resolved: " + fault.Message}
}
