package lock

import (
	"maps"
	"slices"

	"github.com/pinfloat/pinfloat/internal/oci/tags"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Use is an entry that a run needs.
type Use struct {
	Entry
	// Order is set for a tracked entry. StoredKey is set where the file has it under another key.
	Order     *tags.Series
	StoredKey string
	Workloads []report.Workload
}

// Plan is what one run wants of the file.
type Plan struct {
	Path string
	// Seen is what the run started from. Conflict is the file's text, if Seen is the solution of a conflict in it.
	Seen     Entries
	Conflict []byte
	// Used is by Key. With Prune, the rest of Seen is dropped.
	Used  map[string]*Use
	Prune bool
	// Kept holds the keys of the entries that are needed, and that stay as they are.
	Kept map[string]bool
	// MayGoDown lets a tracked entry replace a higher one that another run has written meanwhile.
	MayGoDown bool
	// Sighted replaces the sightings of the entries that the run has looked up.
	Sighted Sightings
}

// Plans has one for each file of a run.
type Plans []Plan

// Changes is what Write would change, if no other run writes meanwhile.
func (plans Plans) Changes() (changes []report.LockChange) {
	for _, p := range plans {
		entries := Entries{}
		maps.Copy(entries, p.Seen)
		changes = append(changes, p.applyTo(entries)...)
	}
	return changes
}

// applyTo keeps what other runs have written to current since it was seen.
func (p Plan) applyTo(current Entries) (changes []report.LockChange) {
	p.Seen = maps.Clone(p.Seen)
	p.carryOver(p.Seen)
	storedSeries := p.carryOver(current)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(p.Seen)), maps.Keys(p.Used))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		old, use := current[key], p.Used[key]
		switch {
		case use == nil && p.Prune && old.Digest != "":
			delete(current, key)
			changes = append(changes, report.LockChange{
				Image: old.Image(), Track: old.Series, Old: old.Digest, OldBuild: old.Build,
				Workloads: []report.Workload{},
			})
		case use != nil && p.replaces(use, old):
			current.Add(use.Entry)
			changes = append(changes, use.changeFrom(old, storedSeries[key]))
		case storedSeries[key] != "":
			carried := Use{Entry: old, Workloads: use.Workloads}
			changes = append(changes, carried.changeFrom(old, storedSeries[key]))
		}
	}
	for i := range changes {
		changes[i].File = p.Path
	}
	return changes
}

// carryOver moves entries from their stored keys to those of their uses. It returns the old series, by the new key.
func (p Plan) carryOver(entries Entries) (storedSeries map[string]string) {
	storedSeries = map[string]string{}
	var left []string
	for key, use := range p.Used {
		entry, isThere := entries[use.StoredKey]
		if !isThere || entries[key].Digest != "" {
			continue
		}
		storedSeries[key] = entry.Series
		entry.Series = use.Series
		entries.Add(entry)
		left = append(left, use.StoredKey)
	}
	for _, key := range left {
		// An image of another variant may have shared the entry.
		if p.Used[key] == nil && !p.Kept[key] {
			delete(entries, key)
		}
	}
	return storedSeries
}

func (p Plan) replaces(u *Use, old Entry) bool {
	seen := p.Seen[u.Key()]
	switch {
	case old.Digest == "":
		return true
	case u.IsSameBuild(old):
		return u.Build != old.Build && u.Build != report.Build{}
	case !p.MayGoDown && !old.IsSameBuild(seen) && u.Order != nil && u.Order.IsAbove(old.Tag, u.Tag):
		return false
	}
	// An entry that this run only read must not undo another run's update.
	return !u.IsSameBuild(seen)
}

func (u *Use) changeFrom(old Entry, storedSeries string) report.LockChange {
	change := report.LockChange{
		Image: u.Image(), Track: u.Series, OldTrack: storedSeries, Old: old.Digest, New: u.Digest,
		OldBuild: old.Build, NewBuild: u.Build, Workloads: u.Workloads,
	}
	if old.Tag != u.Tag {
		change.OldTag = old.Tag
	}
	return change
}
