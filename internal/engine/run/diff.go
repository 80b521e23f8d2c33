package run

import (
	"context"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/engine/diff"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Diff returns the lines that the edits change. It leaves out the input or
// a release that fails, since its edits may be incomplete.
func (r *Run) Diff() []report.FileDiff {
	fails := map[string]bool{}
	for _, f := range r.Findings {
		if f.Fails(r.IsStrict) && f.Check != report.ReleaseNotRendered {
			fails[f.Release] = true
		}
	}
	return diff.Files(slices.DeleteFunc(r.Edited, func(e streams.Edited) bool { return fails[e.Input.Release] }))
}

// Rebase makes the run's edits start from the output that other entries give, in place of those of the input's
// lock file. The registries' answers stay, so a live digest is the same on both sides.
func (r *Run) Rebase(ctx context.Context, entries lock.Entries) error {
	base := *r
	err := base.apply(ctx, func(lockFile string) builds.Sources {
		if lockFile != r.LockFile {
			return builds.ForBase(r.locks.entries[lockFile])
		}
		return builds.ForBase(entries)
	})
	if err != nil {
		return err
	}
	var inputs []streams.Input
	for _, part := range r.parts {
		inputs = append(inputs, part.Inputs...)
	}
	r.Edited, r.Changes = diff.Between(inputs, base.Edited, r.Edited), nil
	for _, document := range r.Edited {
		r.Changes = append(r.Changes, document.Changes...)
	}
	return nil
}
