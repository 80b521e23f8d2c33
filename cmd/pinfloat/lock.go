package main

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/host/output"
	"github.com/pinfloat/pinfloat/pkg/render"
)

func lockCommand(s *session) *cobra.Command {
	var which render.LockOptions
	var onlyChecks bool
	command := &cobra.Command{
		Use:   "lock [FILE...]",
		Short: "Write the tags and digests that the policy needs into the lock file",
		Example: `  helm template web ./chart | pinfloat lock -p pinfloat.yaml
  helm template web ./chart | pinfloat lock -p pinfloat.yaml --update --only 'ghcr.io/acme/**'
  helm template web ./chart | pinfloat lock -p base.yaml -p prod.yaml --from staging.lock -o markdown
  helm template ./app-of-apps | pinfloat lock --render --update`,
	}
	format := formatFlag(command, lockPrinters)
	command.RunE = s.withManifests(func(ctx context.Context, manifests *render.Manifests) error {
		update, err := render.Lock(ctx, manifests, s.options(), which)
		if err := s.reportResult(update.Report, err); err != nil {
			return err
		}
		if onlyChecks {
			return s.printLock(output.LockOutcome{
				Path: update.File, InUse: update.Files, Changes: update.Pending(), IsPending: true,
			}, format.chosen())
		}
		outcome, err := writeLock(ctx, update)
		if err != nil {
			return err
		}
		return s.printLock(outcome, format.chosen())
	})
	set := command.Flags()
	set.BoolVar(&which.Update, "update", false, "refresh the entries that this input uses, and follow tracked tags")
	set.Var((*fileName)(&which.From), "from",
		"take the entries from this other lock file, and ask no registry for them")
	set.StringArrayVar(&which.Only, "only", nil,
		"refresh or take only the entries that match `GLOB`, as in a rule's match; repeats")
	set.BoolVar(&which.Prune, "prune", false,
		"drop the entries that this input does not use; give it every input that shares the lock file")
	set.BoolVar(&which.Describe, "describe", false,
		"keep each image's version, revision and build time beside its entry; this takes GETs")
	set.BoolVar(&onlyChecks, "check", false, "write nothing, and exit 1 if the file would change")
	return s.takesRender(s.needsObjects(s.register(command, auditTimeout)))
}

func writeLock(ctx context.Context, update render.LockUpdate) (output.LockOutcome, error) {
	// Once begun, the write is finished whatever signal comes.
	ctx, stop := signal.NotifyContext(ctx, stopSignals...)
	defer stop()
	changes, err := update.Write(ctx)
	if errors.Is(err, context.Canceled) {
		err = errInterrupted
	}
	return output.LockOutcome{Path: update.File, InUse: update.Files, Changes: changes}, err
}

// printLock fails if changes are pending.
func (s *session) printLock(outcome output.LockOutcome, format printer[output.LockOutcome]) error {
	if !s.quiet || !format.isForPeople {
		if err := format.print(s, outcome); err != nil {
			return written(err)
		}
	}
	if outcome.IsPending && outcome.Changes != nil {
		files := strings.Join(outcome.ChangedFiles(), ", ")
		return exitError{exitManifests, fmt.Errorf("%s would change; run this without --check", files)}
	}
	return nil
}
