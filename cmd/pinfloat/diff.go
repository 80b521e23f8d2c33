package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/host/output"
	"github.com/pinfloat/pinfloat/pkg/render"
)

func diffCommand(s *session) *cobra.Command {
	var exitOnChange bool
	var baseLock fileName
	command := &cobra.Command{
		Use:   "diff [FILE...]",
		Short: "Show what the policy would change, and which line of it does",
		Example: `  helm template web ./chart | pinfloat diff -p pinfloat.yaml
  helm get manifest web | pinfloat diff -p pinfloat.yaml --exit-code
  helm template web ./chart | pinfloat diff -p pinfloat.yaml --base-lock <(git show main:pinfloat.lock)`,
		RunE: s.withManifests(func(ctx context.Context, manifests *render.Manifests) error {
			difference, err := s.diff(ctx, manifests, string(baseLock))
			if err := s.reportResult(difference.Report, err); err != nil {
				return err
			}
			if err := output.Diff(s.stdout, difference.Files); err != nil {
				return written(err)
			}
			if exitOnChange && difference.Files != nil {
				return exitError{exitManifests, errReported}
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&exitOnChange, "exit-code", false, "exit 1 if anything would change")
	command.Flags().Var(&baseLock, "base-lock", "show only what the lock file changes since this older one")
	return s.takesRender(s.register(command, renderTimeout))
}

func (s *session) diff(ctx context.Context, manifests *render.Manifests, baseLock string) (render.Difference, error) {
	if baseLock == "" {
		return render.Diff(ctx, manifests, s.options())
	}
	return render.DiffLocks(ctx, manifests, s.options(), baseLock)
}
