package builds

import (
	"cmp"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/oci/tags"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Sources is where one command gets its builds: from the lock file first. Its zero value has no lock file.
type Sources struct {
	Locked LockFile
	// missing serves what the file lacks, and the entries that refresh covers.
	missing Source
	refresh lock.Refresh
	// live serves the rules with resolve: live, and is the registry if nil.
	// With isOffline they are served like the others.
	live      Source
	isOffline bool
	isLocking bool
}

// ForRender fails on what the file lacks. advice tells the user how to add it.
func ForRender(entries lock.Entries, advice string) Sources {
	return Sources{Locked: NewLockFile(entries), missing: refusal(advice)}
}

// ForListing asks no registry, and leaves an image without the build that the file lacks.
func ForListing(entries lock.Entries) Sources {
	return Sources{Locked: NewLockFile(entries), missing: deferred{}, isOffline: true}
}

// ForRunning asks no registry, and takes the file for a record of what was deployed.
func ForRunning(entries lock.Entries) Sources {
	sources := ForListing(entries)
	sources.Locked.IsAsDeployed = true
	return sources
}

// ForBase serves the older side of a diff: the file says what was deployed, and live rules still ask.
func ForBase(entries lock.Entries) Sources {
	sources := ForRunning(entries)
	sources.isOffline = false
	return sources
}

// ForLock serves what the file lacks, and what refresh covers, from the registry or from another file.
func ForLock(entries lock.Entries, refresh lock.Refresh) Sources {
	sources := Sources{Locked: NewLockFile(entries), missing: &registry{refresh: refresh}, refresh: refresh}
	sources.isLocking = true
	if refresh.From != nil {
		sources.missing = newOtherLockFile(refresh)
		sources.live = deferred{}
	}
	return sources
}

// ForBypass is for finding out whether the policy would change an object that it never gets.
// A missing entry is then no fault.
func (s Sources) ForBypass() Sources {
	if _, refuses := s.missing.(refusal); refuses || s.missing == nil {
		s.missing = unknown{}
	}
	s.live = ifPinned{}
	return s
}

// LockedOnly asks nothing but the lock file, and takes a missing entry for an unknown build.
func (s Sources) LockedOnly() Sources {
	return Sources{Locked: s.Locked, missing: unknown{}, isOffline: true}
}

// Current is Find for a build that a render would take now. It adds nothing to the lock file.
func (s Sources) Current(want Want, batch *lookups.Lookups) (Build, *report.Fault) {
	if !want.IsLive() {
		s = s.LockedOnly()
	}
	return s.Find(want, batch)
}

// Find returns the build for an image, from the lock file or the registry. Even on
// failure, the result names the lock entry, so that the caller can report it.
func (s Sources) Find(want Want, batch *lookups.Lookups) (build Build, fault *report.Fault) {
	if want.IsLive() && !s.isOffline {
		return cmp.Or[Source](s.live, &registry{}).Find(want, batch)
	}
	want = s.withEntry(want, batch)
	build, fault = s.findUnlessLive(want, batch)
	if build.Repository == "" {
		build.Entry = want.current().WithDigest("")
	}
	if settled, isSettled := s.refresh.Settled[build.Key()]; isSettled && build.Digest != "" {
		build.Entry = settled
	}
	if build.Order == nil {
		build.Order = want.Series
	}
	build.StoredKey = want.storedKey
	if s.isLocking {
		build.Lowest = want.lowest()
		build.Search = cmp.Or(build.Search, &Search{})
		build.Search.Locked = want.locked
		build.Search.Untrackable = want.Untrackable
		build.Search.HasLeftVariant = build.Search.HasLeftVariant || want.started != nil && build.Search.Source == ""
	}
	return build, fault
}

// withEntry returns the want with its entry in the lock file. If the registry is to be asked, it also adds what
// that search must know: whether the tag ends in a runtime, and what the file has under the repository's other keys.
func (s Sources) withEntry(start Want, batch *lookups.Lookups) Want {
	want := start.in(s.Locked.Entries)
	if _, asksRegistry := s.missing.(*registry); !asksRegistry || s.isServed(want) {
		return want
	}
	if start.OnRuntime != nil && want.Series != start.OnRuntime {
		// The search asks for the same list, and reports any fault.
		if listed, _ := batch.Tags(want.LookupName); tags.HasRuntimeAlias(listed, start.Tag) {
			start.Series = start.OnRuntime
			want = start.in(s.Locked.Entries)
		}
	}
	return s.Locked.withPredecessor(want)
}

func (s Sources) isServed(want Want) bool {
	return s.Locked.serves(want) && !want.isNew && !s.refresh.Covers(want.locked)
}

func (s Sources) findUnlessLive(want Want, batch *lookups.Lookups) (Build, *report.Fault) {
	switch {
	case s.isServed(want):
		return Build{Entry: want.locked}, nil
	case s.missing == nil:
		return Build{}, want.missing("and no lock file is given")
	}
	return s.missing.Find(want, batch)
}

type refusal string

func (advice refusal) Find(want Want, _ *lookups.Lookups) (Build, *report.Fault) {
	return Build{}, want.missing(string(advice))
}

type unknown struct{}

func (unknown) Find(Want, *lookups.Lookups) (Build, *report.Fault) { return Build{}, nil }

type deferred struct{}

func (deferred) Find(Want, *lookups.Lookups) (Build, *report.Fault) {
	return Build{IsDeferred: true}, nil
}

// ifPinned spares the look-up for an image without a digest, which is not pinned whatever the digest would be.
type ifPinned struct{}

func (ifPinned) Find(want Want, batch *lookups.Lookups) (Build, *report.Fault) {
	if want.Digest == "" {
		return Build{}, nil
	}
	return new(registry).Find(want, batch)
}
