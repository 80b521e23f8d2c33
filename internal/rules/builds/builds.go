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
	// Tag is the one that is wanted, or with Series the one that tracking starts from.
	Tag    string
	Series *tags.Series
	// OnRuntime takes the place of Series once the tag's last number is known to be a runtime. It may be nil.
	OnRuntime *tags.Series
	// Untrackable is set where only the lock file's entry can serve, and cannot move.
	Untrackable *report.Fault
	Rule        *policy.ImageRule
	// Digest is the one that the manifest has, if it pins the image already.
	Digest string
	// Denied is nil under a policy that denies nothing.
	Denied *Denied
	// Conditions are what a registry's candidate must meet.
	Conditions []Condition

	// locked is the lock file's entry, if it has one. It may not fit.
	locked lock.Entry
	// others holds the repository's entries, if the file lacks the want's key. With isNew, locked is one of those.
	others []lock.Entry
	isNew  bool
	// storedKey is set where the file has that entry under another key than the want's.
	storedKey string
	// started is the want before a lock file narrowed it to the variant that its entry has moved to, or nil.
	started *Want
}

// Denied tells the builds that the policy refuses.
type Denied struct {
	// Why is empty for one that it allows. Without a digest, the tag alone decides.
	Why func(tag, digest string) string
	// Key is the same for wants that it gives the same answers.
	Key string
}

// Build is a tag with its digest. Without a digest, it still names the entry that is wanted.
type Build struct {
	lock.Entry
	// Order is the series that a tracked entry moves in, and Lowest the tag that it must reach, if any.
	Order  *tags.Series
	Lowest string
	// StoredKey is set where the lock file has the entry under another key.
	StoredKey string
	// IsDeferred is set for an unknown build that a later lock file will give.
	IsDeferred bool
	// Search is nil unless a command has asked a registry or another lock file, or is to write the entry.
	Search *Search
}

// Search is what a run has learnt on its way to a build.
type Search struct {
	// Locked is what the lock file has, and HasLeftVariant says that an earlier rule let it change its variant.
	Locked         lock.Entry
	HasLeftVariant bool
	// Untrackable is the fault that an update of the entry would have.
	Untrackable *report.Fault
	// PassedOver lists the newer tags that were refused.
	// With IsLastResort, the build was refused too, and the list has all the others that were tried.
	PassedOver   []PassedTag
	IsLastResort bool
	// Waiting lists the newer builds that are too young. Sightings is nil unless the registry was asked.
	Waiting, Sightings []lock.Sighting
	// Hidden is a higher version that only its shape keeps out of the series.
	Hidden string
	// IsUnlisted is set where the registry's list of tags lacks the locked one.
	IsUnlisted bool
	// Source is the key of the other lock file's entry that was taken. Rivals are those that could serve as well.
	Source string
	Rivals []lock.Entry
}

// PassedTag is a candidate that was not taken. Check is the id of what refuses it.
type PassedTag struct{ Tag, Check, Cause string }

// IsLive reports whether the rule goes past the lock file.
func (w Want) IsLive() bool { return w.Rule.Resolve == policy.Live }

// entry has no digest.
func (w Want) entry() lock.Entry {
	entry := lock.Entry{Repository: w.Repository, Tag: w.Tag}
	if w.Series != nil {
		entry.Series = w.Series.String()
	}
	return entry
}

// current is the lock file's entry if it fits, and else one without a digest.
func (w Want) current() lock.Entry {
	if w.locked.Digest != "" && w.fits(w.locked.Tag) {
		return w.locked
	}
	return w.entry()
}

func (w Want) whyDenied(tag, digest string) string {
	if w.Denied == nil {
		return ""
	}
	return w.Denied.Why(tag, digest)
}

// lowest is the tag that a tracked build must reach, since a lower one would undo a chart's upgrade unseen.
// It is empty where the policy denies that tag, and so asks for just that.
func (w Want) lowest() string {
	if w.whyDenied(w.Tag, w.Digest) != "" {
		return ""
	}
	return w.Tag
}

func (w Want) fits(tag string) bool {
	if w.Series == nil {
		return tag == w.Tag
	}
	return w.Series.Has(tag) && !w.Series.IsBelow(tag, w.lowest())
}

// in returns the want with its entry in a lock file.
func (w Want) in(entries lock.Entries) Want {
	if w.OnRuntime != nil {
		onRuntime := lock.Entry{Repository: w.Repository, Series: w.OnRuntime.String()}
		if entries[onRuntime.Key()].Digest != "" {
			w.Series = w.OnRuntime
		}
	}
	w.locked = entries[w.entry().Key()]
	return w.withFormerEntry(entries)
}

// untrackable is the fault for a tag that starts no series. cause completes "the tag ...".
func untrackable(tag string, cause error, rule *policy.ImageRule) *report.Fault {
	why := "it has no tag to start from"
	if tag != "" {
		why = fmt.Sprintf("the tag %s %v", tag, cause)
	}
	return &report.Fault{Check: report.ImageRule, Message: fmt.Sprintf("cannot be tracked: %s; give the rule at %s "+
		"a released version as its tag, or use track: {pattern: ...}", why, rule.Origin)}
}

// missing is the fault for a want that a file lacks.
func (w Want) missing(advice string) *report.Fault {
	what := "the digest of " + w.entry().Image()
	switch {
	case w.Untrackable != nil:
		return w.Untrackable
	case w.Series == nil:
	case w.Series.Has(w.lowest()):
		what = fmt.Sprintf("the tag to track as %q, at %s or above", w.entry().Key(), w.Tag)
	case w.Series.Has(w.locked.Tag) && !w.fits(w.locked.Tag):
		return w.leftRange(w.locked.Tag, report.LockMissing)
	default:
		what = fmt.Sprintf("the tag to track as %q", w.entry().Key())
	}
	return &report.Fault{Check: report.LockMissing, Message: fmt.Sprintf("needs %s, %s", what, advice)}
}

// leftRange is the fault for a start that lies above the highest tag that its range allows.
func (w Want) leftRange(highest, check string) *report.Fault {
	return &report.Fault{Check: check, Message: fmt.Sprintf("has left the range that track at %s allows, and would "+
		"be taken back to %s; widen the range and run pinfloat lock, "+
		"or give the rule a lower tag to go back on purpose", w.Rule.OriginOf("track"), highest)}
}
