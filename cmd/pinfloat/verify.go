package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/pkg/render"
)

func verifyCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "verify [FILE...]",
		Short: "Ask the registries whether every final image exists, with its platforms and signatures",
		Example: `  helm template web ./chart | pinfloat verify -p pinfloat.yaml
  kustomize build overlays/prod | pinfloat verify -o github`,
	}
	format := s.printsFindings(command)
	command.RunE = s.withManifests(func(ctx context.Context, manifests *render.Manifests) error {
		listing, err := render.Verify(ctx, manifests, format.needs(s.options()))
		if err := s.printFindings(listing.Report, err, format); err != nil {
			return err
		}
		if !s.quiet && format.chosen().isForPeople {
			fmt.Fprintf(s.stderr, "images verified: %d\n", len(listing.References))
		}
		return nil
	})
	return s.takesRender(s.needsObjects(s.register(command, auditTimeout)))
}
