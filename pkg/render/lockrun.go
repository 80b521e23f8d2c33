package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/engine/audit"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/host/checkout"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// lockRun is one call that finds lock entries.
type lockRun struct {
	*run
	which   LockOptions
	refresh lock.Refresh
}

// runLock returns no run if it fails.
func runLock(
	ctx context.Context, manifests *Manifests, options Options, which LockOptions, work pipeline.Options,
) (*run, LockUpdate, error) {
	refresh, err := which.refresh()
	if err != nil {
		return nil, LockUpdate{}, mark(err, ErrPolicy)
	}
	mend := func(path string) (lock.Mended, error) { return lock.Mend(path, checkout.MergeBase(ctx, path)) }
	r, err := prepare(manifests, options, loading{takesReleases: work.ChecksReleases, mend: mend})
	if err != nil {
		return nil, LockUpdate{}, err
	}
	if r.lockFile == "" {
		return nil, LockUpdate{}, mark(errors.New("there is no lock file to write; set LockFile"), ErrPolicy)
	}
	// A registry that never answers must not use up the time of the others.
	r.resolver.TimesEachRound = which.KeepGoing
	work.KeepImages = true
	l := lockRun{r, which, refresh}
	if err := l.find(ctx, options, call{Options: work}); err != nil {
		return nil, LockUpdate{}, err
	}
	switch verdict := r.verdict(); {
	case verdict != nil && which.KeepGoing:
		return nil, l.update(), verdict
	case verdict != nil:
		return nil, LockUpdate{Report: r.Report}, verdict
	case refresh.Only != nil && !slices.ContainsFunc(r.Images.Locked, l.isChosen):
		return nil, LockUpdate{}, mark(errors.New("--only matches none of the lock entries that this input uses"),
			ErrPolicy)
	}
	return r, l.update(), nil
}

// find leaves the run with its entries and its findings.
func (l lockRun) find(ctx context.Context, options Options, c call) error {
	if err := l.settle(ctx, options, c); err != nil {
		return err
	}
	l.reportRivals()
	if err := l.audit(ctx, audit.ForLock(l.Images.Final)); err != nil {
		return err
	}
	if l.verdict() != nil && !l.which.KeepGoing {
		return nil
	}
	return l.describe(ctx)
}

// settle applies the policy until all images of an entry agree on its build, as they will when rendered.
func (l lockRun) settle(ctx context.Context, options Options, c call) (err error) {
	l.refresh.Now = time.Now().UTC().Truncate(time.Millisecond)
	sightings := map[string]lock.Sightings{}
	for _, p := range l.parts {
		if sightings[p.lockFile] == nil && p.policy.HasMinAge() && l.refresh.From == nil {
			if sightings[p.lockFile], err = lock.ReadSightings(p.lockFile); err != nil {
				return mark(err, ErrPolicy)
			}
		}
	}
	var settled map[string]lock.Entries
	sourcesOf := func(path string) builds.Sources {
		refresh := l.refresh
		refresh.Sightings = sightings[path]
		refresh.Settled = settled[path]
		return builds.ForLock(l.locks.entries[path], refresh)
	}
	if err := l.apply(ctx, options, c, sourcesOf); err != nil {
		return err
	}
	if settled = l.Images.Settle(); len(settled) == 0 {
		return nil
	}
	return l.apply(ctx, options, c, sourcesOf)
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
			l.which.From, search.Rivals[at].Key(), search.Source))
		l.Add(report.Finding{Check: report.LockMissing, Severity: report.Error, Message: message, Place: use.Place})
	}
}

// isChosen reports whether --only matches the entry as it is, or as it was.
func (l lockRun) isChosen(use images.Locked) bool {
	return l.refresh.Only == nil || l.refresh.Covers(use.Entry) ||
		l.refresh.Covers(cmp.Or(use.Found.Search.Locked, use.Entry))
}

// describe asks about no digest that has its description. An entry that had one gets a new one
// even without Describe, and the run then goes on if that cannot be read.
func (l lockRun) describe(ctx context.Context) error {
	var bare []*images.Locked
	for i := range l.Images.Locked {
		use := &l.Images.Locked[i]
		former := use.Found.Search.Locked
		isWanted := former.Build != report.Build{} && l.resolver.Connect != nil
		if l.which.Describe {
			isWanted = former != use.Entry || l.isChosen(*use)
		}
		if isWanted && use.Digest != "" && use.Build == (report.Build{}) {
			bare = append(bare, use)
		}
	}
	if bare != nil && l.resolver.Connect == nil {
		return errOffline
	}
	findings, err := audit.Describe(ctx, l.resolver, bare)
	for i := 0; i < len(findings) && !l.which.Describe; i++ {
		findings[i].Severity = report.Note
	}
	l.Add(findings...)
	return err
}
