package main

import (
	"context"
	"errors"
	"os/signal"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/render"
)

func lockCommand(s *session) *cobra.Command {
	var which render.LockOptions
	command := &cobra.Command{
		Use:   "lock [FILE...]",
		Short: "Write the digests that the policy needs into the lock file",
		Example: `  helm template web ./chart | pinfloat lock -p pinfloat.yaml
  helm template web ./chart | pinfloat lock -p pinfloat.yaml --update --only 'ghcr.io/acme/**'`,
		RunE: s.withManifests(func(ctx context.Context, manifests *render.Manifests) error {
			update, err := render.Lock(ctx, manifests, s.options(), which)
			if err := s.conclude(update.Report, err); err != nil {
				return err
			}
			return s.writeLock(ctx, update)
		}),
	}
	command.Flags().BoolVar(&which.Update, "update", false, "refresh the entries that this input uses")
	command.Flags().StringArrayVar(&which.Only, "only", nil, "refresh only the entries that match `GLOB`, as in a rule's match; repeats")
	command.Flags().BoolVar(&which.Prune, "prune", false, "drop the entries that this input does not use; give it every input that shares the lock file")
	return s.needsObjects(s.register(command, auditTimeout))
}

func (s *session) writeLock(ctx context.Context, update render.LockUpdate) error {
	// Once begun, the write is finished whatever signal comes.
	ctx, stop := signal.NotifyContext(ctx, stopSignals...)
	defer stop()
	changes, err := update.Write(ctx)
	switch {
	case errors.Is(err, context.Canceled):
		return errInterrupted
	case err != nil || s.quiet:
		return err
	}
	return written(output.LockChanges(s.stdout, update.File, changes, update.Used))
}
