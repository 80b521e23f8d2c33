package builds

import (
	"cmp"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// LockFile is the source that gives what a lock file holds. Its zero value is empty.
type LockFile struct {
	Entries lock.Entries
	// IsAsDeployed lets a tracked tag count even if it is below the manifest's.
	IsAsDeployed bool

	byRepository map[string][]lock.Entry
}

// NewLockFile indexes entries, which must not change afterwards.
func NewLockFile(entries lock.Entries) LockFile {
	file := LockFile{Entries: entries, byRepository: map[string][]lock.Entry{}}
	for _, entry := range entries {
		if entry.Series != "" {
			file.byRepository[entry.Repository] = append(file.byRepository[entry.Repository], entry)
		}
	}
	return file
}

// Find never fails.
func (f LockFile) Find(want Want, _ *lookups.Lookups) (Build, *report.Fault) {
	entry := f.Entries[want.entry().Key()]
	if want.fits(entry.Tag) || f.IsAsDeployed && want.Series != nil && want.Series.Has(entry.Tag) {
		return Build{Entry: entry}, nil
	}
	return Build{}, nil
}

// Has reports an entry for the want, even one that does not fit it.
func (f LockFile) Has(want Want) bool { return f.Entries[want.entry().Key()].Digest != "" }

// Holds reports whether any entry gives a tag this digest.
func (f LockFile) Holds(repository, tag, digest string) bool {
	isSame := func(entry lock.Entry) bool { return entry.Tag == tag && entry.Digest == digest }
	return f.Entries.Digest(repository, tag) == digest || slices.ContainsFunc(f.byRepository[repository], isSame)
}

// otherLockFile is the source for lock --from.
type otherLockFile struct {
	lock.Refresh
	byRepository map[string][]lock.Entry
}

func newOtherLockFile(refresh lock.Refresh) otherLockFile {
	other := otherLockFile{refresh, map[string][]lock.Entry{}}
	for _, entry := range refresh.From.Entries {
		other.byRepository[entry.Repository] = append(other.byRepository[entry.Repository], entry)
	}
	return other
}

// Find takes the entry with the same key. Two environments may track differently, so
// without that key it takes the repository's build, if only one fits.
func (o otherLockFile) Find(want Want, _ *lookups.Lookups) (Build, *report.Fault) {
	own := want.entry()
	if !o.Covers(own) {
		return Build{}, want.missing("which the lock file lacks and --only leaves out; widen --only, " +
			"or run lock without --from")
	}
	candidates := o.byRepository[own.Repository]
	if same, hasKey := o.From.Entries[own.Key()]; hasKey {
		candidates = []lock.Entry{same}
	}
	var found lock.Entry
	isAmbiguous := false
	for _, entry := range candidates {
		switch {
		case !want.fits(entry.Tag):
		case found.Digest != "" && (entry.Tag != found.Tag || entry.Digest != found.Digest):
			isAmbiguous = true
		case found.Build == report.Build{}:
			found = entry
		}
	}
	if found.Digest == "" || isAmbiguous {
		return Build{}, want.missing("which " + o.From.Path +
			" lacks; lock it there first, or leave it out with --only")
	}
	found.Series = own.Series
	found.Build = cmp.Or(found.Build, own.WithDigest(found.Digest).Build)
	return Build{Entry: found}, nil
}
