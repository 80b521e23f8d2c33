package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/audit"
	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/images"
	"github.com/pinfloat/pinfloat/internal/lock"
	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/internal/pipeline"
)

type lockFlags struct {
	update, prune bool
	only          []string
}

func lockCommand(s *session) *cobra.Command {
	var f lockFlags
	command := &cobra.Command{
		Use:   "lock [FILE...]",
		Short: "Write the digests that the policy needs into the lock file",
		Example: `  helm template web ./chart | pinfloat lock -p pinfloat.yaml
  helm template web ./chart | pinfloat lock -p pinfloat.yaml --update --only 'ghcr.io/acme/**'`,
		RunE: func(command *cobra.Command, files []string) error { return s.lock(command, files, f) },
	}
	command.Flags().BoolVar(&f.update, "update", false, "refresh the entries that this input uses")
	command.Flags().StringArrayVar(&f.only, "only", nil, "refresh only the entries that match `GLOB`, as in a rule's match; repeats")
	command.Flags().BoolVar(&f.prune, "prune", false, "drop the entries that this input does not use; give it every input that shares the lock file")
	return s.needsObjects(s.register(command, auditTimeout))
}

func (s *session) lock(command *cobra.Command, files []string, f lockFlags) error {
	isRefreshed, err := f.refreshed()
	if err != nil {
		return err
	}
	result, err := s.openAndRun(command, files, pipeline.Options{NeedObjects: true, KeepImages: true, Digests: images.Digests{Relock: isRefreshed}})
	if err == nil {
		err = s.audit(command.Context(), result, audit.WithPlatforms(result.Images))
	}
	if err == nil {
		err = s.conclude(result)
	}
	if err != nil {
		return err
	}
	used := lock.Entries{}
	for _, image := range result.Images {
		if image.LockKey != "" {
			used[image.LockKey] = image.LockDigest
		}
	}
	if f.only != nil && !slices.ContainsFunc(slices.Collect(maps.Keys(used)), isRefreshed) {
		return errors.New("--only matches none of the lock entries that this input uses")
	}
	// Once begun, the write is finished whatever signal comes.
	ctx, stop := signal.NotifyContext(command.Context(), stopSignals...)
	defer stop()
	changes, err := lock.Update(ctx, s.lockFile, s.locked, used, f.prune)
	if errors.Is(err, context.Canceled) {
		return errInterrupted
	} else if err != nil || s.quiet {
		return err
	}
	return written(output.LockChanges(s.stdout, s.lockFile, changes, len(used)))
}

// refreshed returns the test for entries to ask about again.
func (f lockFlags) refreshed() (func(key string) bool, error) {
	var patterns []imageref.Pattern
	for _, text := range f.only {
		pattern, err := imageref.ParsePattern(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("--only %q: %w", text, err)
		}
		patterns = append(patterns, pattern)
	}
	return func(key string) bool {
		ref := imageref.Parse(key)
		return f.update && patterns == nil || slices.ContainsFunc(patterns, func(p imageref.Pattern) bool { return p.Matches(ref.Repository, ref.Tag) })
	}, nil
}
