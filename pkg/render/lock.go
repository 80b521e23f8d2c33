package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/audit"
	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/images"
	"github.com/pinfloat/pinfloat/internal/lock"
	"github.com/pinfloat/pinfloat/internal/pipeline"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// LockOptions says which entries to change. Its zero value adds those that are missing.
type LockOptions struct {
	// Update refreshes the entries that the manifests use.
	Update bool
	// Only refreshes just the entries that match one of these patterns, as in a rule's match.
	Only []string
	// Prune drops the entries that the manifests do not use.
	Prune bool
}

// LockUpdate is the entries that some manifests need, ready to write.
type LockUpdate struct {
	report.Report
	// File is the lock file's path.
	File string
	// Used counts the entries.
	Used int

	seen, used lock.Entries
	prune      bool
}

// Lock finds the digests that the policy needs. The file changes only when the result is written.
func Lock(ctx context.Context, manifests *Manifests, options Options, which LockOptions) (LockUpdate, error) {
	refresh, err := which.refresh()
	if err != nil {
		return LockUpdate{}, mark(err, ErrPolicy)
	}
	r, err := start(ctx, manifests, options, pipeline.Options{NeedObjects: true, KeepImages: true, Lock: images.Lock{Refresh: &refresh}})
	if err != nil {
		return LockUpdate{}, err
	}
	if r.lockFile == "" {
		return LockUpdate{}, mark(errors.New("there is no lock file to write; set LockFile"), ErrPolicy)
	}
	if err := r.audit(ctx, audit.WithPlatforms(r.Images.Final)); err != nil {
		return LockUpdate{}, err
	}
	if err := r.verdict(); err != nil {
		return LockUpdate{Report: r.Report}, err
	}
	if refresh.Only != nil && !slices.ContainsFunc(r.Images.Locked, refresh.Covers) {
		return LockUpdate{}, mark(errors.New("--only matches none of the lock entries that this input uses"), ErrPolicy)
	}
	used := lock.Entries{}
	for _, entry := range r.Images.Locked {
		used.Add(entry)
	}
	return LockUpdate{Report: r.Report, File: r.lockFile, Used: len(used), seen: r.locked, used: used, prune: which.Prune}, nil
}

// Write replaces the lock file atomically, and keeps what other runs wrote
// meanwhile. If Lock failed, it writes nothing and returns ErrFindings.
func (u LockUpdate) Write(ctx context.Context) ([]report.LockChange, error) {
	if u.used == nil {
		return nil, ErrFindings
	}
	return lock.Update(ctx, u.File, u.seen, u.used, u.prune)
}

func (o LockOptions) refresh() (lock.Refresh, error) {
	refresh := lock.Refresh{All: o.Update}
	for _, text := range o.Only {
		pattern, err := imageref.ParsePattern(strings.TrimSpace(text))
		if err != nil {
			return refresh, fmt.Errorf("--only %q: %w", text, err)
		}
		refresh.Only = append(refresh.Only, pattern)
	}
	return refresh, nil
}
