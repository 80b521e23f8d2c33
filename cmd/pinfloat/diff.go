package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/render"
)

func diffCommand(s *session) *cobra.Command {
	var exitOnChange bool
	var baseLock oneName
	command := &cobra.Command{
		Use:   "diff [FILE...]",
		Short: "Show what the policy would change, and which line of it does",
		Example: `  helm template web ./chart | pinfloat diff
  helm get manifest web | pinfloat diff --exit-code
  helm template web ./chart | pinfloat diff --base-lock <(git show main:pinfloat.lock)`,
		RunE: s.withManifests(func(ctx context.Context, manifests *render.Manifests) error {
			options := s.options()
			// Without objects nothing changes, which must not read as "nothing has drifted".
			if exitOnChange {
				options.Empty = cmp.Or(options.Empty, render.RefuseEmpty)
			}
			difference, err := diff(ctx, manifests, options, string(baseLock))
			failure := s.reportResult(difference.Report, err)
			if failure != nil && !s.failsOnlyInReleases(difference.Report, failure) {
				return failure
			}
			if err := cmp.Or(written(output.Diff(s.stdout, difference.Files)), failure); err != nil {
				return err
			}
			if exitOnChange && difference.Files != nil {
				return exitError{exitManifests, errReported}
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&exitOnChange, "exit-code", false,
		"exit 1 if anything would change, or if there are no objects")
	command.Flags().Var(&baseLock, "base-lock", "show only what the lock file changes since this older one")
	return takesRender(s.needsObjects(s.register(command, renderTimeout)))
}

func diff(
	ctx context.Context, manifests *render.Manifests, options render.Options, baseLock string,
) (render.Difference, error) {
	if baseLock == "" {
		return render.Diff(ctx, manifests, options)
	}
	return render.DiffLocks(ctx, manifests, options, baseLock)
}
