package builds

import (
	"cmp"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/oci/tags"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// LockFile gives what a lock file holds. Its zero value is empty.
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
		file.byRepository[entry.Repository] = append(file.byRepository[entry.Repository], entry)
	}
	for _, own := range file.byRepository {
		slices.SortFunc(own, func(a, b lock.Entry) int { return cmp.Compare(a.Key(), b.Key()) })
	}
	return file
}

// withPredecessor lets a want whose key is new go on from the repository's other entries, as after a chart
// bump or a wider track. The highest of them that fits counts as its locked build.
func (f LockFile) withPredecessor(want Want) Want {
	if want.locked.Digest != "" {
		return want
	}
	want.others = f.byRepository[want.Repository]
	for _, entry := range want.others {
		isHigher := want.locked.Digest == "" || want.Series != nil && want.Series.IsAbove(entry.Tag, want.locked.Tag)
		if want.fits(entry.Tag) && isHigher {
			want.locked, want.isNew = entry, true
			want.locked.Series = want.entry().Series
		}
	}
	return want
}

// serves reports whether the entry that a want has in this file will do.
func (f LockFile) serves(want Want) bool {
	tag := want.locked.Tag
	return want.locked.Digest != "" && (want.fits(tag) || f.IsAsDeployed && want.Series != nil && want.Series.Has(tag))
}

// Has reports an entry for the want, even one that does not fit it.
func (f LockFile) Has(want Want) bool { return want.in(f.Entries).locked.Digest != "" }

// Holds reports whether any entry gives a tag this digest.
func (f LockFile) Holds(repository, tag, digest string) bool {
	isSame := lock.Entry{Tag: tag, Digest: digest}.IsSameBuild
	return slices.ContainsFunc(f.byRepository[repository], isSame)
}

// otherLockFile is the source for lock --from.
type otherLockFile struct {
	lock.Refresh
	byRepository map[string][]lock.Entry
}

func newOtherLockFile(refresh lock.Refresh) otherLockFile {
	return otherLockFile{refresh, NewLockFile(refresh.From.Entries).byRepository}
}

// Find takes the entry with the same key. Two environments may track differently, so
// without that key it takes the repository's build, if only one fits.
func (o otherLockFile) Find(want Want, _ *lookups.Lookups) (Build, *report.Fault) {
	own := want.current()
	if !o.Covers(own) {
		return Build{}, want.missing("which the lock file lacks and --only leaves out; widen --only, " +
			"or run lock without --from")
	}
	there := want.asStarted().in(o.From.Entries)
	all := o.byRepository[own.Repository]
	found, source := there.locked, cmp.Or(there.storedKey, there.locked.Key())
	if found.Digest == "" {
		found = onlyBuild(there, all)
		source = found.Key()
	}
	// An entry of this file's own variant would go on serving the image.
	isShadowed := there.started != nil && want.started == nil && want.storedKey == "" && own.Digest != ""
	if found.Digest == "" || !there.fits(found.Tag) || isShadowed {
		return Build{}, want.missing("which " + o.From.Path +
			" lacks; lock it there first, or leave it out with --only")
	}
	// A lock file does not say which of its entries are still in use.
	rivals := slices.DeleteFunc(slices.Clone(all), func(entry lock.Entry) bool {
		isRolledBack := want.Series != nil && tags.IsRangeName(entry.Series) && there.Series.Has(entry.Tag)
		return entry.IsSameBuild(found) || !there.fits(entry.Tag) && !isRolledBack
	})
	found.Series = there.entry().Series
	found.Build = cmp.Or(found.Build, own.WithDigest(found.Digest).Build)
	search := &Search{Source: source, Rivals: rivals, HasLeftVariant: there.started != nil}
	return Build{Entry: found, Order: there.Series, Search: search}, nil
}

// onlyBuild is empty unless all the entries that fit have one build.
func onlyBuild(want Want, entries []lock.Entry) (found lock.Entry) {
	for _, entry := range entries {
		switch {
		case !want.fits(entry.Tag):
		case found.Digest != "" && !entry.IsSameBuild(found):
			return lock.Entry{}
		case found.Build == report.Build{}:
			found = entry
		}
	}
	return found
}
