package run

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// LockUpdate is the entries that a run needs. Package render describes its fields.
type LockUpdate struct {
	report.Report
	Files, Mended []string
	Used          int
	Repushed      []report.Repush
	Failures      []report.LockFailure
	Plans         lock.Plans
}

// update plans for the entries that no finding fails.
func (l lockRun) update() LockUpdate {
	update := LockUpdate{Report: l.Report, Plans: lock.Plans{}}
	if l.Prune && l.HidesImages {
		update.Add(report.Finding{Check: report.ReleaseNotRendered, Severity: report.Note,
			Message: "no entry is pruned, since a release that is not rendered may still use it"})
	}
	plans := map[string]*lock.Plan{}
	for path, seen := range l.locks.entries {
		plans[path] = &lock.Plan{
			Path: path, Seen: seen, Conflict: l.locks.conflicts[path], MayGoDown: l.Refresh.From != nil,
			Used: map[string]*lock.Use{}, Kept: map[string]bool{},
			// A run that fails may not know all that the input uses.
			Prune: l.Prune && l.Verdict() == nil && !l.HidesImages,
		}
	}
	faults := faultsIn(l.Report, l.IsStrict)
	for _, places := range l.Images.ByEntry() {
		first := places[0]
		plan := plans[first.File]
		if check := faults.of(places); check != "" {
			plan.Kept[cmp.Or(first.Found.StoredKey, first.Key())] = true
			update.addFailure(first, check)
		} else if use := images.UseBy(places); use != nil {
			plan.Used[first.Key()] = use
		}
		update.addSearches(plan, places)
	}
	for _, path := range slices.Sorted(maps.Keys(plans)) {
		plan := plans[path]
		update.Plans = append(update.Plans, *plan)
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
