package render

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/git"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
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
	// Prune drops the entries that the manifests do not use. It drops none while a release is not rendered.
	Prune bool
	// Describe keeps each image's version, revision and build time beside its entry.
	Describe bool
	// Now takes the builds for Only without waiting for their rule's minAge.
	Now bool
	// KeepGoing gives Lock an update to write even with findings: that of the entries which they do not concern.
	// Prune then drops nothing. Options.Timeout bounds each round of look-ups, and not all together.
	KeepGoing bool
}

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

// Lock finds the tags and digests that the policy needs. The file changes only when the result is written.
func Lock(ctx context.Context, manifests *Manifests, options Options, which LockOptions) (LockUpdate, error) {
	_, update, err := which.run(ctx, manifests, options, pipeline.ToLock)
	return update, err
}

// Relock is Lock and Apply in one. Write the update first, so that no output has a digest that the file lacks.
func Relock(ctx context.Context, manifests *Manifests, options Options, which LockOptions) (Output, LockUpdate, error) {
	which.KeepGoing = false
	r, update, err := which.run(ctx, manifests, options, pipeline.ToFilter)
	if err != nil {
		return Output{Report: update.Report}, update, err
	}
	output := outputOf(r, manifests, options)
	output.Report = update.Report
	return output, update, nil
}

func (o LockOptions) run(
	ctx context.Context, manifests *Manifests, options Options, purpose pipeline.Purpose,
) (*run.Run, LockUpdate, error) {
	refresh, err := o.refresh()
	if err != nil {
		return nil, LockUpdate{}, run.OfPolicy(err)
	}
	settings, err := options.settings(manifests)
	if err != nil {
		return nil, LockUpdate{}, err
	}
	settings.Purpose = purpose
	settings.Keep |= pipeline.Images
	settings.MergeBase = func(path string) []byte { return git.MergeBase(ctx, path) }
	r, err := manifests.start(settings)
	if err != nil {
		return nil, LockUpdate{}, err
	}
	locking := run.Locking{Refresh: refresh, Prune: o.Prune, Describe: o.Describe, KeepGoing: o.KeepGoing}
	found, err := r.Lock(ctx, locking)
	return r, LockUpdate{
		Report: found.Report, File: r.LockFile, Files: found.Files, Used: found.Used, Repushed: found.Repushed,
		Failures: found.Failures, Mended: found.Mended, plans: found.Plans,
		namesFiles: manifests.rendered != nil && found.Releases.Total > 0,
	}, err
}

func parseOnly(texts []string) (patterns imageref.Patterns, err error) {
	for _, text := range texts {
		pattern, err := imageref.ParsePattern(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("--only %q: %w", text, err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

func (o LockOptions) refresh() (lock.Refresh, error) {
	only, err := parseOnly(o.Only)
	refresh := lock.Refresh{All: o.Update || o.From != "", Only: only, SkipsMinAge: o.Now}
	switch {
	case err != nil:
		return refresh, err
	case o.Now && len(o.Only) == 0:
		return refresh, errors.New("--now skips minAge, so name the images that are urgent with --only")
	case o.From == "":
		return refresh, nil
	case o.Update:
		return refresh, errors.New("--update asks the registries, and --from asks none; give one of them")
	}
	entries, err := lock.ReadExisting(o.From)
	refresh.From = &lock.Source{Path: o.From, Entries: entries}
	return refresh, err
}
