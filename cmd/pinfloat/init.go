package main

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func initCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:     "init [FILE...]",
		Short:   "Print a commented starter policy that fits the input",
		Example: `  helm template web ./chart | pinfloat init > pinfloat.yaml`,
		RunE: s.withManifests(func(ctx context.Context, manifests *render.Manifests) error {
			text, found, err := render.StarterFor(ctx, manifests, render.Host(s.host.value), s.layers()...)
			found.Findings = slices.DeleteFunc(found.Findings, isAboutOldPolicy)
			found.Notes = slices.DeleteFunc(found.Notes, isAboutOldPolicy)
			if err := s.reportResult(found, err); err != nil {
				return err
			}
			_, err = io.WriteString(s.stdout, text)
			return written(err)
		}),
	}
	command.Flags().BoolVar(&s.offline, "offline", false, "take charts only from the cache")
	command.PreRun = func(*cobra.Command, []string) {
		s.timeout = renderTimeout
		// The policy that this command replaces may not even load.
		s.policies, s.needsNoPolicy = []string{}, true
	}
	return takesRender(s.takesEnforce(s.takesHost(command)))
}

// isAboutOldPolicy reports a warning or a note about the policy that the user is about to replace.
func isAboutOldPolicy(f report.Finding) bool {
	return f.Severity != report.Error && f.Check != report.ReleaseNotRendered && f.Check != report.ReleaseUncertain
}
