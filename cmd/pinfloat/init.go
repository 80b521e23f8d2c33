package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/pkg/render"
)

func initCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:     "init [FILE...]",
		Short:   "Print a commented starter policy that fits the input",
		Example: `  helm template web ./chart | pinfloat init > pinfloat.yaml`,
		RunE: s.withManifests(func(ctx context.Context, manifests *render.Manifests) error {
			text, found, err := render.StarterFor(ctx, manifests, render.Host(s.host.value), s.layers()...)
			// Warnings are about a policy that the user is about to replace.
			s.quiet = true
			if err := s.reportResult(found, err); err != nil {
				return err
			}
			_, err = io.WriteString(s.stdout, text)
			return written(err)
		}),
	}
	return s.takesEnforce(s.takesHost(command))
}
