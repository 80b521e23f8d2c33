package render

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// LockUpdate is the entries that some manifests need, ready to write.
type LockUpdate struct {
	report.Report
	// File is the lock file's path. Files lists all that are in use, with those of the apps that have their own.
	File  string
	Files []string
	// Used counts the entries.
	Used int
	// Repushed has an item for each build that the check tag-repushed reports.
	Repushed []report.Repush
	// Failures lists the entries that KeepGoing leaves as they were.
	Failures []report.LockFailure
	// Mended lists the files whose merge conflict Write ends.
	Mended []string

	plans lock.Plans
	// namesFiles is set for manifests with their releases.
	namesFiles bool
}

// CanWrite is false after a call that failed without KeepGoing, or before it had read the manifests.
func (u LockUpdate) CanWrite() bool { return u.plans != nil }

// Pending returns what Write would change, and writes nothing. It leaves out an entry that only gets another name.
func (u LockUpdate) Pending() []report.LockChange {
	var pending []report.LockChange
	for _, change := range u.shown(u.plans.Changes()) {
		if !change.IsOnlyCarriedOver() {
			pending = append(pending, change)
		}
	}
	return pending
}

// Write replaces each lock file and its sightings atomically, or on an error none, and keeps what
// other runs wrote meanwhile. Unless CanWrite, it writes nothing and returns ErrFindings.
func (u LockUpdate) Write(ctx context.Context) ([]report.LockChange, error) {
	if !u.CanWrite() {
		return nil, ErrFindings
	}
	changes, err := u.plans.Write(ctx)
	return u.shown(changes), err
}

// shown leaves the file out where there can be only one.
func (u LockUpdate) shown(changes []report.LockChange) []report.LockChange {
	for i := 0; i < len(changes) && !u.namesFiles; i++ {
		changes[i].File = ""
	}
	return changes
}

// update plans for the entries that no finding fails.
func (l lockRun) update() LockUpdate {
	update := LockUpdate{Report: l.Report, File: l.lockFile, namesFiles: l.hasReleases, plans: lock.Plans{}}
	if l.which.Prune && l.HidesImages {
		update.Add(report.Finding{Check: report.ReleaseNotRendered, Severity: report.Note,
			Message: "no entry is pruned, since a release that is not rendered may still use it"})
	}
	plans := map[string]*lock.Plan{}
	for path, seen := range l.locks.entries {
		plans[path] = &lock.Plan{
			Path: path, Seen: seen, Conflict: l.locks.conflicts[path], MayGoDown: l.which.From != "",
			Used: map[string]*lock.Use{}, Kept: map[string]bool{},
			// A run that fails may not know all that the input uses.
			Prune: l.which.Prune && l.verdict() == nil && !l.HidesImages,
		}
	}
	faults := faultsIn(l.Report, l.isStrict)
	for _, places := range l.Images.ByEntry() {
		first := places[0]
		plan := plans[first.File]
		if check := faults.of(places); check != "" {
			plan.Kept[cmp.Or(first.Found.FormerKey, first.Key())] = true
			update.addFailure(first, check)
		} else if use := images.UseBy(places); use != nil {
			plan.Used[first.Key()] = use
		}
		update.addSearches(plan, places)
	}
	for _, path := range slices.Sorted(maps.Keys(plans)) {
		plan := plans[path]
		update.plans = append(update.plans, *plan)
		update.Used += len(plan.Used)
		if len(plan.Used)+len(plan.Kept) > 0 {
			update.Files = append(update.Files, path)
		}
		if plan.Conflict != nil {
			update.Mended = append(update.Mended, path)
		}
	}
	return update
}

func (u *LockUpdate) addFailure(use *images.Locked, check string) {
	failure := report.LockFailure{Image: cmp.Or(use.Found.Search.Locked, use.Entry).Image(), Check: check}
	// A reference that is not valid may hold a login.
	if use.Shown == object.Withheld || check == report.ImageValid {
		failure.Image = use.Shown
	}
	u.Failures = appendNew(u.Failures, failure)
}

// addSearches takes what the places of one entry have learnt from the registry.
func (u *LockUpdate) addSearches(plan *lock.Plan, places []*images.Locked) {
	for _, use := range places {
		if use.Repush != nil {
			u.Repushed = appendNew(u.Repushed, *use.Repush)
		}
		search := use.Found.Search
		if search.Sightings == nil || use.MinAge == 0 {
			continue
		}
		if plan.Sighted == nil {
			plan.Sighted = lock.Sightings{}
		}
		plan.Sighted[use.Key()] = appendNew(plan.Sighted[use.Key()], search.Sightings...)
		for _, young := range search.Waiting {
			until := young.Since.Add(use.MinAge + time.Second - 1).Truncate(time.Second)
			u.Waiting = appendNew(u.Waiting, report.Waiting{
				Image: use.Repository + ":" + young.Tag, Digest: young.Digest, Until: until, Moves: young.Moves,
			})
		}
	}
}

func appendNew[T comparable](all []T, more ...T) []T {
	for _, one := range more {
		if !slices.Contains(all, one) {
			all = append(all, one)
		}
	}
	return all
}

// faults holds the check of the first finding that fails the run, by its place. That has no path
// for a finding that may be about any image of its object, such as that of a require entry.
type faults map[report.Place]string

func faultsIn(r report.Report, isStrict bool) faults {
	all := faults{}
	for _, f := range slices.Backward(r.Findings) {
		if !isStrict && f.Severity != report.Error {
			continue
		}
		if !checkid.IsAboutAnImage(f.Check) {
			f.Path = ""
		}
		all[fieldOf(f.Place)] = f.Check
	}
	return all
}

func fieldOf(at report.Place) report.Place {
	return report.Place{
		Release: at.Release, File: at.File, Kind: at.Kind, Namespace: at.Namespace, Name: at.Name, Path: at.Path,
	}
}

// of is empty unless one of an entry's places fails.
func (all faults) of(places []*images.Locked) string {
	for _, use := range places {
		whole := use.Place
		whole.Path = ""
		if check := cmp.Or(all[fieldOf(use.Place)], all[fieldOf(whole)]); check != "" {
			return check
		}
	}
	return ""
}
