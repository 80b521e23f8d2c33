// Package builds answers one question for the image rules: which tag and digest serve an image?
// The lock file, another lock file and the registry each answer it in their own way.
package builds

import (
	"fmt"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/oci/tags"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Source finds builds. A fault completes the sentence `image "..."`.
// With neither a fault nor a digest, the build is unknown, as it is while a look-up is pending.
type Source interface {
	Find(want Want, batch *lookups.Lookups) (Build, *report.Fault)
}

// Want is the tag, or the series of tags, that a rule needs a build of.
type Want struct {
	// Repository is the name before mirroring, which the lock file uses. LookupName is the one to ask a registry for.
	Repository, LookupName string
	// Tag is the one that is wanted, or with Series the lowest that will do.
	Tag    string
	Series *tags.Series
	Rule   *policy.ImageRule
	// HasDigest says that the manifest pins the image already.
	HasDigest bool
	// Conditions are what a registry's candidate must meet.
	Conditions []Condition

	// current is the lock file's entry, if it has one that fits.
	current lock.Entry
}

// Build is a tag with its digest.
type Build struct {
	lock.Entry
	// IsDeferred is set for an unknown build that a later lock file will give.
	IsDeferred bool
	// PassedOver lists the newer tags that failed a condition.
	// With IsLastResort, this one failed too, and so did those older ones.
	PassedOver   []PassedTag
	IsLastResort bool
}

// PassedTag is a candidate that was not taken.
type PassedTag struct{ Tag, Cause string }

// IsLive reports whether the rule goes past the lock file.
func (w Want) IsLive() bool { return w.Rule.Resolve == policy.Live }

// entry is the lock file's entry for the want. It has no digest where the file has none that fits.
func (w Want) entry() lock.Entry {
	if w.current.Digest != "" {
		return w.current
	}
	entry := lock.Entry{Repository: w.Repository, Tag: w.Tag}
	if w.Series != nil {
		entry.Series = w.Series.String()
	}
	return entry
}

// fits reports whether a tag will do.
// One below the manifest's does not, since that would undo a chart's upgrade unseen.
func (w Want) fits(tag string) bool {
	if w.Series == nil {
		return tag == w.Tag
	}
	return w.Series.Has(tag) && !w.Series.IsAbove(w.Tag, tag)
}

// missing is the fault for a want that a file lacks.
func (w Want) missing(advice string) *report.Fault {
	what := "the digest of " + w.entry().Image()
	if w.Series != nil {
		what = fmt.Sprintf("the tag to track as %q", w.entry().Key())
		if w.Series.Has(w.Tag) {
			what += ", at " + w.Tag + " or above"
		}
	}
	return &report.Fault{Check: report.LockMissing, Message: fmt.Sprintf("needs %s, %s", what, advice)}
}
