package render

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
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

// Lock finds the tags and digests that the policy needs. The file changes only when the result is written.
func Lock(ctx context.Context, manifests *Manifests, options Options, which LockOptions) (LockUpdate, error) {
	_, update, err := runLock(ctx, manifests, options, which,
		pipeline.Options{NeedObjects: true, ChecksReleases: true})
	return update, err
}

// Relock is Lock and Apply in one. Write the update first, so that no output has a digest that the file lacks.
func Relock(ctx context.Context, manifests *Manifests, options Options, which LockOptions) (Output, LockUpdate, error) {
	which.KeepGoing = false
	r, update, err := runLock(ctx, manifests, options, which, pipeline.Options{})
	return Output{update.Report, r}, update, err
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
