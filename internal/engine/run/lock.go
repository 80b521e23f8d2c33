package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/engine/audit"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Locking says which entries to change, and how. Package render describes each setting.
type Locking struct {
	Refresh                    lock.Refresh
	Prune, Describe, KeepGoing bool
}

// lockRun is a run that finds lock entries.
type lockRun struct {
	*Run
	Locking
}

// Lock finds the entries that the parts need. The run must keep its images.
// With findings that fail it, the update has its report, and plans only under KeepGoing.
func (r *Run) Lock(ctx context.Context, which Locking) (LockUpdate, error) {
	if r.LockFile == "" {
		return LockUpdate{}, OfPolicy(errors.New("there is no lock file to write; set LockFile"))
	}
	// A registry that never answers must not use up the time of the others.
	r.Resolver.TimesEachRound = which.KeepGoing
	l := lockRun{r, which}
	if err := l.find(ctx); err != nil {
		return LockUpdate{}, err
	}
	switch verdict := r.Verdict(); {
	case verdict != nil && !which.KeepGoing:
		return LockUpdate{Report: r.Report}, verdict
	case verdict == nil && which.Refresh.Only != nil && !slices.ContainsFunc(r.Images.Locked, l.isChosen):
		return LockUpdate{}, OfPolicy(errors.New("--only matches none of the lock entries that this input uses"))
	}
	return l.update(), r.Verdict()
}

// find leaves the run with its entries and its findings.
func (l lockRun) find(ctx context.Context) error {
	if err := l.settle(ctx); err != nil {
		return err
	}
	l.reportRivals()
	if err := l.Audit(ctx, audit.ForLock(l.Images.Final)); err != nil {
		return err
	}
	if l.Verdict() != nil && !l.KeepGoing {
		return nil
	}
	return l.describe(ctx)
}

// settle applies the policy until all images of an entry agree on its build, as they will when rendered.
func (l lockRun) settle(ctx context.Context) (err error) {
	l.Refresh.Now = time.Now().UTC().Truncate(time.Millisecond)
	sightings := map[string]lock.Sightings{}
	for _, p := range l.parts {
		if sightings[p.LockFile] == nil && p.Policy.HasMinAge() && l.Refresh.From == nil {
			if sightings[p.LockFile], err = lock.ReadSightings(p.LockFile); err != nil {
				return OfPolicy(err)
			}
		}
	}
	var settled map[string]lock.Entries
	sourcesOf := func(path string) builds.Sources {
		refresh := l.Refresh
		refresh.Sightings = sightings[path]
		refresh.Settled = settled[path]
		return builds.ForLock(l.locks.entries[path], refresh)
	}
	if err := l.apply(ctx, sourcesOf); err != nil {
		return err
	}
	if settled = l.Images.Settle(); len(settled) == 0 {
		return nil
	}
	return l.apply(ctx, sourcesOf)
}

// reportRivals fails a promotion where the other environment may have left the entry that was taken, as it does when
// it rolls back by a range. An entry is no rival if another image of this run accounts for it.
func (l lockRun) reportRivals() {
	accounted := map[string]bool{}
	for _, use := range l.Images.Locked {
		accounted[use.Key()] = true
		accounted[use.Found.Search.Source] = true
	}
	for _, use := range l.Images.Locked {
		search := use.Found.Search
		at := slices.IndexFunc(search.Rivals, func(rival lock.Entry) bool { return !accounted[rival.Key()] })
		if at < 0 {
			continue
		}
		message := images.Sentence(use.Shown, fmt.Sprintf("cannot be promoted: %s has another build under %q than "+
			"under %q, and does not tell which is in use; run pinfloat lock --prune there first",
			l.Refresh.From.Path, search.Rivals[at].Key(), search.Source))
		l.Add(report.Finding{Check: report.LockMissing, Severity: report.Error, Message: message, Place: use.Place})
	}
}

// isChosen reports whether --only matches the entry as it is, or as it was.
func (l lockRun) isChosen(use images.Locked) bool {
	return l.Refresh.Only == nil || l.Refresh.Covers(use.Entry) ||
		l.Refresh.Covers(cmp.Or(use.Found.Search.Locked, use.Entry))
}

// describe asks about no digest that has its description. An entry that had one gets a new one
// even without Describe, and the run then goes on if that cannot be read.
func (l lockRun) describe(ctx context.Context) error {
	var bare []*images.Locked
	for i := range l.Images.Locked {
		use := &l.Images.Locked[i]
		former := use.Found.Search.Locked
		isWanted := former.Build != report.Build{} && l.Connect != nil
		if l.Describe {
			isWanted = former != use.Entry || l.isChosen(*use)
		}
		if isWanted && use.Digest != "" && use.Build == (report.Build{}) {
			bare = append(bare, use)
		}
	}
	if bare != nil && l.Connect == nil {
		return errOffline
	}
	findings, err := audit.Describe(ctx, l.Resolver, bare)
	for i := 0; i < len(findings) && !l.Describe; i++ {
		findings[i].Severity = report.Note
	}
	l.Add(findings...)
	return err
}
