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
	// File is the lock file's path. Files lists all that are in use, with those of the apps that have their own.
	File  string
	Files []string
	// Used counts the entries.
	Used int

	plans lock.Plans
	// namesFiles is set for manifests with their releases.
	namesFiles bool
}

// Lock finds the tags and digests that the policy needs. The file changes only when the result is written.
func Lock(ctx context.Context, manifests *Manifests, options Options, which LockOptions) (LockUpdate, error) {
	_, update, err := lockRun(ctx, manifests, options, which,
		pipeline.Options{NeedObjects: true, ChecksReleases: true})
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
	r, err := prepare(manifests, options, work.ChecksReleases)
	if err != nil {
		return nil, LockUpdate{}, err
	}
	if r.lockFile == "" {
		return nil, LockUpdate{}, mark(errors.New("there is no lock file to write; set LockFile"), ErrPolicy)
	}
	work.KeepImages = true
	err = r.settle(ctx, options, call{Options: work}, refresh)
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
		func(l images.Locked) bool { return r.isChosen(&l, refresh) }) {
		return nil, LockUpdate{}, mark(errors.New("--only matches none of the lock entries that this input uses"),
			ErrPolicy)
	}
	return r, r.lockUpdate(which), nil
}

func (r *run) lockUpdate(which LockOptions) LockUpdate {
	update := LockUpdate{Report: r.Report, File: r.lockFile, namesFiles: r.hasReleases}
	uses := r.Images.Uses()
	for _, path := range slices.Sorted(maps.Keys(r.locks.entries)) {
		plan := lock.Plan{
			Path: path, Seen: r.locks.entries[path], Used: uses[path], Prune: which.Prune, MayGoDown: which.From != "",
		}
		update.plans = append(update.plans, plan)
		update.Used += len(plan.Used)
		if len(plan.Used) > 0 {
			update.Files = append(update.Files, path)
		}
	}
	return update
}

// settle applies the policy until all images of a series agree on its tag, as they will when rendered from the file.
func (r *run) settle(ctx context.Context, options Options, c call, refresh lock.Refresh) error {
	entries := map[string]lock.Entries{}
	for path, seen := range r.locks.entries {
		entries[path] = maps.Clone(seen)
	}
	sourcesOf := func(path string) builds.Sources { return builds.ForLock(entries[path], refresh) }
	for {
		if err := r.apply(ctx, options, c, sourcesOf); err != nil {
			return err
		}
		disputed := r.Images.Disputed()
		if len(disputed) == 0 {
			return nil
		}
		for path, raised := range disputed {
			for _, entry := range raised {
				entries[path].Add(entry)
			}
		}
	}
}

// former returns the entry that the file has for a use, which may be empty.
func (r *run) former(use *images.Locked) lock.Entry { return r.locks.entries[use.File][use.Key()] }

// isChosen reports whether --only matches the entry as it is, or as it was.
func (r *run) isChosen(use *images.Locked, refresh lock.Refresh) bool {
	return refresh.Only == nil || refresh.Covers(use.Entry) || refresh.Covers(cmp.Or(r.former(use), use.Entry))
}

// describe asks about no digest that has its description.
func (r *run) describe(ctx context.Context, refresh lock.Refresh) error {
	var bare []*images.Locked
	for i := range r.Images.Locked {
		entry := &r.Images.Locked[i]
		isNew := r.former(entry) != entry.Entry
		if entry.Build == (report.Build{}) && (isNew || r.isChosen(entry, refresh)) {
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
func (u LockUpdate) Pending() []report.LockChange { return u.shown(u.plans.Changes()) }

// Write replaces each lock file atomically, or on an error none, and keeps what other runs wrote
// meanwhile. If Lock failed, it writes nothing and returns ErrFindings.
func (u LockUpdate) Write(ctx context.Context) ([]report.LockChange, error) {
	if u.plans == nil {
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
