package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/engine/audit"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// LockOptions says which entries to change. Its zero value adds those that are missing.
type LockOptions struct {
	// Update refreshes the entries that the manifests use.
	Update bool
	// From is the path of another lock file. The entries are taken from it, and no registry is asked for them.
	From string
	// Only changes just the entries that match one of these patterns, as in a rule's match.
	Only []string
	// Prune drops the entries that the manifests do not use.
	Prune bool
	// Describe keeps each image's version, revision and build time beside its entry.
	Describe bool
}

// LockUpdate is the entries that some manifests need, ready to write.
type LockUpdate struct {
	report.Report
	// File is the lock file's path.
	File string
	// Used counts the entries.
	Used int

	plan lock.Plan
}

// Lock finds the tags and digests that the policy needs. The file changes only when the result is written.
func Lock(ctx context.Context, manifests *Manifests, options Options, which LockOptions) (LockUpdate, error) {
	_, update, err := lockRun(ctx, manifests, options, which, pipeline.Options{NeedObjects: true})
	return update, err
}

// Relock is Lock and Apply in one. Write the update first, so that no output has a digest that the file lacks.
func Relock(ctx context.Context, manifests *Manifests, options Options, which LockOptions) (Output, LockUpdate, error) {
	r, update, err := lockRun(ctx, manifests, options, which, pipeline.Options{})
	return Output{update.Report, r}, update, err
}

// lockRun returns no run if it fails.
func lockRun(
	ctx context.Context, manifests *Manifests, options Options, which LockOptions, work pipeline.Options,
) (*run, LockUpdate, error) {
	refresh, err := which.refresh()
	if err != nil {
		return nil, LockUpdate{}, mark(err, ErrPolicy)
	}
	r, err := prepare(manifests, options)
	if err != nil {
		return nil, LockUpdate{}, err
	}
	if r.lockFile == "" {
		return nil, LockUpdate{}, mark(errors.New("there is no lock file to write; set LockFile"), ErrPolicy)
	}
	work.KeepImages = true
	err = r.settle(ctx, options, work, refresh)
	if err == nil {
		err = r.audit(ctx, audit.ForLock(r.Images.Final))
	}
	if err == nil && which.Describe && r.verdict() == nil {
		err = r.describe(ctx, refresh)
	}
	if err != nil {
		return nil, LockUpdate{}, err
	}
	if err := r.verdict(); err != nil {
		return nil, LockUpdate{Report: r.Report}, err
	}
	if refresh.Only != nil && !slices.ContainsFunc(r.Images.Locked,
		func(l images.Locked) bool { return r.isChosen(l.Entry, refresh) }) {
		return nil, LockUpdate{}, mark(errors.New("--only matches none of the lock entries that this input uses"),
			ErrPolicy)
	}
	plan := lock.Plan{Seen: r.locked, Used: r.Images.Uses(), Prune: which.Prune, MayGoDown: refresh.From != nil}
	return r, LockUpdate{Report: r.Report, File: r.lockFile, Used: len(plan.Used), plan: plan}, nil
}

// settle applies the policy until all images of a series agree on its tag, as they will when rendered from the file.
func (r *run) settle(ctx context.Context, options Options, work pipeline.Options, refresh lock.Refresh) error {
	entries := maps.Clone(r.locked)
	for {
		work.Builds = builds.ForLock(entries, refresh)
		if err := r.apply(ctx, options, work); err != nil {
			return err
		}
		raised := r.Images.Disputed()
		if raised == nil {
			return nil
		}
		for _, entry := range raised {
			entries.Add(entry)
		}
	}
}

// isChosen reports whether --only matches the entry as it is, or as it was.
func (r *run) isChosen(entry lock.Entry, refresh lock.Refresh) bool {
	return refresh.Only == nil || refresh.Covers(entry) || refresh.Covers(cmp.Or(r.locked[entry.Key()], entry))
}

// describe asks about no digest that has its description.
func (r *run) describe(ctx context.Context, refresh lock.Refresh) error {
	var bare []*images.Locked
	for i := range r.Images.Locked {
		entry := &r.Images.Locked[i]
		isNew := r.locked[entry.Key()] != entry.Entry
		if entry.Build == (report.Build{}) && (isNew || r.isChosen(entry.Entry, refresh)) {
			bare = append(bare, entry)
		}
	}
	if bare != nil && r.resolver.Connect == nil {
		return errOffline
	}
	findings, err := audit.Describe(ctx, r.resolver, bare)
	r.Add(findings...)
	return err
}

// Pending returns what Write would change, and writes nothing.
func (u LockUpdate) Pending() []report.LockChange { return u.plan.Changes() }

// Write replaces the lock file atomically, and keeps what other runs wrote
// meanwhile. If Lock failed, it writes nothing and returns ErrFindings.
func (u LockUpdate) Write(ctx context.Context) ([]report.LockChange, error) {
	if u.plan.Used == nil {
		return nil, ErrFindings
	}
	return u.plan.Write(ctx, u.File)
}

func (o LockOptions) refresh() (lock.Refresh, error) {
	refresh := lock.Refresh{All: o.Update || o.From != ""}
	for _, text := range o.Only {
		pattern, err := imageref.ParsePattern(strings.TrimSpace(text))
		if err != nil {
			return refresh, fmt.Errorf("--only %q: %w", text, err)
		}
		refresh.Only = append(refresh.Only, pattern)
	}
	switch {
	case o.From == "":
		return refresh, nil
	case o.Update:
		return refresh, errors.New("--update asks the registries, and --from asks none; give one of them")
	}
	entries, err := lock.ReadExisting(o.From)
	refresh.From = &lock.Source{Path: o.From, Entries: entries}
	return refresh, err
}
