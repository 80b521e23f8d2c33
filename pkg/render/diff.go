package render

import (
	"context"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/engine/diff"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Difference is what Apply would change.
type Difference struct {
	report.Report
	// Files has an entry for each stream that changes. If the call fails, it has only the releases that do not.
	Files []report.FileDiff
}

func diffCall(options Options) call {
	return call{Options: pipeline.Options{KeepChanges: true}}.reviewing(options)
}

// Diff returns the lines that Apply would change, without any value that may be a secret.
func Diff(ctx context.Context, manifests *Manifests, options Options) (Difference, error) {
	r, err := startTrusted(ctx, manifests, options, diffCall(options))
	if err != nil {
		return Difference{}, err
	}
	return r.difference(r.Edited)
}

// difference leaves out the input or a release that fails, since its edits may be incomplete.
func (r *run) difference(edited []source.Edited) (Difference, error) {
	fails := map[string]bool{}
	for _, f := range r.Findings {
		if f.Fails(r.isStrict) && f.Check != report.ReleaseNotRendered {
			fails[f.Release] = true
		}
	}
	edited = slices.DeleteFunc(edited, func(e source.Edited) bool { return fails[e.Input.Release] })
	return Difference{r.Report, diff.Files(edited)}, r.verdict()
}

// DiffLocks is Diff between two outputs of Apply: with the lock file at basePath, and with
// the one in force. The findings are the second's, and the base may lack entries.
// An app with a lock file of its own has that one on both sides.
func DiffLocks(ctx context.Context, manifests *Manifests, options Options, basePath string) (Difference, error) {
	baseEntries, err := lock.ReadExisting(basePath)
	if err != nil {
		return Difference{}, mark(err, ErrPolicy)
	}
	r, err := startTrusted(ctx, manifests, options, diffCall(options))
	if err != nil {
		return Difference{}, err
	}
	// The copy shares the registries' answers, so a live digest is the same in both.
	base := *r
	err = base.apply(ctx, options, diffCall(options), func(lockFile string) builds.Sources {
		if lockFile != r.lockFile {
			return builds.ForBase(r.locks.entries[lockFile])
		}
		return builds.ForBase(baseEntries)
	})
	if err != nil {
		return Difference{}, err
	}
	var inputs []source.Input
	for _, p := range r.parts {
		inputs = append(inputs, p.Inputs...)
	}
	edited := diff.Between(inputs, base.Edited, r.Edited)
	r.Changes = nil
	for _, document := range edited {
		r.Changes = append(r.Changes, document.Changes...)
	}
	return r.difference(edited)
}
