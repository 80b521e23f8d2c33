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

Exit codes: 1 a container is stale or denied, 3 a registry gave no answer. The rest is still shown.`,
		Example: `  kubectl get pods -A -o json | pinfloat status
  kubectl get pods -n prod -o json | pinfloat status -p pinfloat.yaml -o json`,
	}
	format := formatFlag(command, statusPrinters)
	command.RunE = s.withManifests(func(ctx context.Context, pods *render.Manifests) error {
		running, runErr := render.Status(ctx, pods, s.options())
		if running.Containers != nil {
			if err := format.chosen().print(s, running); err != nil {
				return written(err)
			}
			if !s.quiet && format.chosen().isForPeople {
				fmt.Fprintf(s.stderr, "containers: %d stale, %d unknown, %d current\n", running.Count(report.Stale),
					running.Count(report.Unknown), running.Count(report.Current))
			}
		}
		if err := s.reportResult(running.Report, runErr); err != nil || running.Count(report.Stale) == 0 {
			return err
		}
		return exitError{exitManifests, errReported}
	})
	return s.needsObjects(s.register(command, auditTimeout))
}
