package images

import (
	"slices"
	"time"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Locked is one place's use of a lock entry.
type Locked struct {
	lock.Entry
	// Found is the build as its source gave it.
	Found builds.Build
	// File is the lock file's path.
	File  string
	Place report.Place
	// Shown is as for Final, and Lookup the entry's build at the registry to ask.
	Shown  string
	Lookup imageref.Ref
	MinAge time.Duration
	// Repush is nil unless the run reports one.
	Repush *report.Repush
}

func (p *Plan) locked(d *image, row report.Image) Locked {
	locked := Locked{
		Entry: d.Build.Entry, Found: d.Build, File: p.LockFile, Place: row.Place, Shown: row.Result,
		Lookup: d.lookup(d.Ref).WithTag("").WithDigest(d.Build.Digest), MinAge: d.Rule.MinAge, Repush: d.repush,
	}
	if locked.Repository == "" {
		locked.Entry = lock.Entry{Repository: d.Route().Source, Tag: plainTag(d.Ref)}
	}
	if locked.Found.Search == nil {
		locked.Found.Search = &builds.Search{}
	}
	return locked
}

// EntryID tells an entry from those of all lock files.
type EntryID struct{ File, Key string }

// ID is that of the entry which the place uses.
func (l *Locked) ID() EntryID { return EntryID{l.File, l.Key()} }

// ByEntry groups the places by the entry that they use.
func (inventory *Inventory) ByEntry() [][]*Locked {
	return grouping.By(inventory.Locked, func(l *Locked) (EntryID, bool) { return l.ID(), true })
}

func withBuilds(places []*Locked) []*Locked {
	return slices.DeleteFunc(slices.Clone(places), func(l *Locked) bool { return l.Digest == "" })
}

// UseBy takes the places of one entry, which agree on its build. It returns nil if none has found one.
func UseBy(places []*Locked) *lock.Use {
	if places = withBuilds(places); len(places) == 0 {
		return nil
	}
	first := places[0]
	use := &lock.Use{Entry: first.Entry, Order: first.Found.Order, StoredKey: first.Found.StoredKey}
	isListed := map[report.Workload]bool{}
	for _, locked := range places {
		at := locked.Place
		workload := report.Workload{Kind: at.Kind, Name: at.Name, Namespace: at.Namespace, Release: at.Release}
		if !isListed[workload] {
			isListed[workload] = true
			use.Workloads = append(use.Workloads, workload)
		}
	}
	return use
}

// Settle returns, by lock file, a build for each entry whose places have found different ones. One of two charts
// may have passed the lock file, or one of two rules may wait for minAge. The most cautious build that serves all wins.
func (inventory *Inventory) Settle() map[string]lock.Entries {
	settled := map[string]lock.Entries{}
	for _, places := range inventory.ByEntry() {
		places = withBuilds(places)
		if !slices.ContainsFunc(places, func(l *Locked) bool { return !l.IsSameBuild(places[0].Entry) }) {
			continue
		}
		chosen := slices.MinFunc(slices.DeleteFunc(slices.Clone(places),
			func(l *Locked) bool { return !l.serves(places) }), byCaution)
		if settled[chosen.File] == nil {
			settled[chosen.File] = lock.Entries{}
		}
		settled[chosen.File].Add(chosen.Entry)
	}
	return settled
}

// serves is true at least for the highest of the places' builds.
func (l *Locked) serves(places []*Locked) bool {
	order := l.Found.Order
	return order == nil ||
		!slices.ContainsFunc(places, func(other *Locked) bool { return order.IsBelow(l.Tag, other.Found.Lowest) })
}

// byCaution puts the lower tag first, and of one tag the build that is locked already.
func byCaution(a, b *Locked) int {
	switch {
	case a.Tag != b.Tag:
		return a.Found.Order.Descending(b.Tag, a.Tag)
	case a.IsSameBuild(b.Entry):
		return 0
	case a.IsSameBuild(a.Found.Search.Locked):
		return -1
	}
	return 1
}
