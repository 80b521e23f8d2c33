package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func lockCommand(s *session) *cobra.Command {
	var which render.LockOptions
	var onlyChecks bool
	command := &cobra.Command{
		Use:   "lock [FILE...]",
		Short: "Write the tags and digests that the policy needs into the lock file",
		Example: `  helm template web ./chart | pinfloat lock
  helm template web ./chart | pinfloat lock --update --only 'ghcr.io/acme/**'
  helm template web ./chart | pinfloat lock -p base.yaml -p prod.yaml --from staging.lock -o markdown
  pinfloat lock --update --prune .`,
	}
	format := formatFlag(command, lockPrinters)
	lock := s.withManifests(func(ctx context.Context, manifests *render.Manifests) error {
		update, err := render.Lock(ctx, manifests, s.options(), which)
		// Under --keep-going, a run that has failed still has entries to write.
		failure := s.reportResult(update.Report, err)
		if failure != nil && (!update.CanWrite() || !errors.Is(failure, errReported)) {
			return failure
		}
		var outcome output.LockOutcome
		if onlyChecks {
			outcome = outcomeOf(update, update.Pending())
			outcome.IsPending = true
		} else if outcome, err = writeLock(ctx, update); err != nil {
			return err
		}
		return cmp.Or(failure, s.printLock(outcome, format.chosen()))
	})
	command.RunE = func(command *cobra.Command, files []string) error {
		s.skipsOverlays = true
		return lock(command, files)
	}
	set := command.Flags()
	set.BoolVar(&which.Update, "update", false, "refresh the entries that this input uses, and follow tracked tags")
	set.Var((*oneName)(&which.From), "from",
		"take the entries from this other lock file, and ask no registry for them")
	set.StringArrayVar(&which.Only, "only", nil,
		"refresh or take only the entries that match `GLOB`, as in a rule's match; repeats")
	set.BoolVar(&which.Now, "now", false, "with --only: take the newest build without waiting for minAge")
	set.BoolVar(&which.KeepGoing, "keep-going", false,
		"write the entries that succeed even if others fail, and still exit with the fault's code")
	set.BoolVar(&which.Prune, "prune", false,
		"drop the entries that this input does not use; give it every input that shares the lock file")
	set.BoolVar(&which.Describe, "describe", false,
		"keep each image's version, revision and build time beside its entry; this takes GETs")
	set.BoolVar(&onlyChecks, "check", false, "write nothing, and exit 1 if the file would change")
	return takesRender(s.needsObjects(s.register(command, auditTimeout)))
}

func writeLock(ctx context.Context, update render.LockUpdate) (output.LockOutcome, error) {
	// Once begun, the write is finished whatever signal comes.
	ctx, stop := signal.NotifyContext(ctx, stopSignals...)
	defer stop()
	changes, err := update.Write(ctx)
	if errors.Is(err, context.Canceled) {
		err = errInterrupted
	}
	return outcomeOf(update, changes), err
}

func outcomeOf(update render.LockUpdate, changes []report.LockChange) output.LockOutcome {
	return output.LockOutcome{
		Path: update.File, InUse: update.Files, Changes: changes,
		Repushed: update.Repushed, Waiting: update.Waiting, Failures: update.Failures, Mended: update.Mended,
	}
}

// printLock fails if changes are pending.
func (s *session) printLock(outcome output.LockOutcome, format printer[output.LockOutcome]) error {
	if !s.quiet || !format.isForPeople {
		if err := format.print(s, outcome); err != nil {
			return written(err)
		}
	}
	if outcome.IsPending && outcome.ChangedFiles() != nil {
		files := strings.Join(outcome.ChangedFiles(), ", ")
		return exitError{exitManifests, fmt.Errorf("%s would change; run this without --check", files)}
	}
	return nil
}
