package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func statusCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "status [FILE...]",
		Short: "Say whether each running container has the build that it should",
		Long: `Reads pods, and compares what each container runs with the digest that the policy
or the lock file gives, or else with the one that its tag has now. It needs no policy.

Exit codes: 1 a container is failing, stale or denied, 3 a registry gave no answer.
The rest is still shown.`,
		Example: `  kubectl get pods,nodes -A -o json | pinfloat status
  kubectl get pods -n prod -o json --show-managed-fields | pinfloat status -p pinfloat.yaml`,
	}
	format := formatFlag(command, statusPrinters)
	command.PersistentPreRun = func(*cobra.Command, []string) { s.needsNoPolicy = true }
	command.RunE = s.withManifests(func(ctx context.Context, pods *render.Manifests) error {
		running, runErr := render.Status(ctx, pods, s.options())
		if running.Containers != nil {
			if err := format.chosen().print(s, running); err != nil {
				return written(err)
			}
			if !s.quiet && format.chosen().isForPeople {
				fmt.Fprintln(s.stderr, countsOf(running))
			}
		}
		wrong := running.Count(report.Failing) + running.Count(report.Stale)
		if err := s.reportResult(running.Report, runErr); err != nil || wrong == 0 {
			return err
		}
		return exitError{exitManifests, errReported}
	})
	return s.needsObjects(s.register(command, auditTimeout))
}

func countsOf(running render.Running) string {
	failing := ""
	if count := running.Count(report.Failing); count > 0 {
		failing = fmt.Sprintf("%d failing, ", count)
	}
	return fmt.Sprintf("containers: %s%d stale, %d unknown, %d current", failing, running.Count(report.Stale),
		running.Count(report.Unknown), running.Count(report.Current))
}
