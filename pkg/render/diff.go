package render

import (
	"context"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Difference is what Apply would change.
type Difference struct {
	report.Report
	// Files has an entry for each stream that changes. If the call fails, it has only the releases that do not.
	Files []report.FileDiff
}

// Diff returns the lines that Apply would change, without any value that may be a secret.
func Diff(ctx context.Context, manifests *Manifests, options Options) (Difference, error) {
	r, err := options.applyTrusted(ctx, manifests, pipeline.ToPreview, pipeline.Changes)
	if err != nil {
		return Difference{}, err
	}
	return Difference{r.Report, r.Diff()}, r.Verdict()
}

// DiffLocks is Diff between two outputs of Apply: with the lock file at basePath, and with
// the one in force. The findings are the second's, and the base may lack entries.
// An app with a lock file of its own has that one on both sides.
func DiffLocks(ctx context.Context, manifests *Manifests, options Options, basePath string) (Difference, error) {
	base, err := lock.ReadExisting(basePath)
	if err != nil {
		return Difference{}, run.OfPolicy(err)
	}
	r, err := options.applyTrusted(ctx, manifests, pipeline.ToPreview, pipeline.Changes)
	if err == nil {
		err = r.Rebase(ctx, base)
	}
	if err != nil {
		return Difference{}, err
	}
	return Difference{r.Report, r.Diff()}, r.Verdict()
}
