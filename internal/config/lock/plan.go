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
	// Order is set for a tracked entry.
	Order     *tags.Series
	Workloads []report.Workload
}

// Plan is what one run wants of the file.
type Plan struct {
	Path string
	// Seen is what the run started from.
	Seen Entries
	// Used is by Key. With Prune, the rest of Seen is dropped.
	Used  map[string]*Use
	Prune bool
	// MayGoDown lets a tracked entry replace a higher one.
	MayGoDown bool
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
			changes = append(changes, use.changeFrom(old))
		}
	}
	for i := range changes {
		changes[i].File = p.Path
	}
	return changes
}

func (p Plan) replaces(u *Use, old Entry) bool {
	isOf := func(other Entry) bool { return u.Tag == other.Tag && u.Digest == other.Digest }
	switch {
	case old.Digest == "":
		return true
	case isOf(old):
		return u.Build != old.Build && u.Build != report.Build{}
	case !p.MayGoDown && u.Order != nil && u.Order.IsAbove(old.Tag, u.Tag):
		return false
	}
	// An entry that this run only read must not undo another run's update.
	return !isOf(p.Seen[u.Key()])
}

func (u *Use) changeFrom(old Entry) report.LockChange {
	change := report.LockChange{
		Image: u.Image(), Track: u.Series, Old: old.Digest, New: u.Digest, OldBuild: old.Build, NewBuild: u.Build,
		Workloads: u.Workloads,
	}
	if old.Tag != u.Tag {
		change.OldTag = old.Tag
	}
	return change
}
