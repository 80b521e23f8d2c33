package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/pkg/render"
)

func verifyCommand(s *session) *cobra.Command {
	var only []string
	command := &cobra.Command{
		Use:   "verify [FILE...]",
		Short: "Ask the registries whether a node could pull every final image, and if it is signed",
		Example: `  helm template web ./chart | pinfloat verify
  pinfloat verify . --base origin/main -o github`,
	}
	format := s.printsFindings(s.takesBase(command, "ask only about images that have changed since then"))
	command.RunE = s.withManifests(func(ctx context.Context, manifests *render.Manifests) error {
		listing, err := render.VerifyOnly(ctx, manifests, format.needs(s.options()), only)
		if err := s.printFindings(listing.Report, err, format); err != nil {
			return err
		}
		if !s.quiet && format.chosen().isForPeople {
			fmt.Fprintf(s.stderr, "images verified: %d\n", len(listing.References))
		}
		return nil
	})
	command.Flags().StringArrayVar(&only, "only", nil,
		"ask only about the images that match `GLOB`, as in a rule's match; repeats")
	return takesRender(s.needsObjects(s.register(command, auditTimeout)))
}
