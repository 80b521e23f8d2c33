package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/pkg/render"
)

func imagesCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "images [FILE...]",
		Short: "List every image, the rule that decides it and what it becomes",
		Example: `  helm template web ./chart | pinfloat images
  pinfloat images clusters/prod
  helm template web ./chart | pinfloat images -o pairs | xargs -n 2 crane copy`,
	}
	format := formatFlag(command, listingPrinters)
	command.RunE = s.withManifests(func(ctx context.Context, manifests *render.Manifests) error {
		list := render.Images
		if format.value == pairsFormat {
			list = render.Pairs
		}
		listing, err := list(ctx, manifests, s.options())
		failure := s.reportResult(listing.Report, err)
		if failure != nil && !s.failsOnlyInReleases(listing.Report, failure) {
			return failure
		}
		return cmp.Or(written(format.chosen().print(s, listing)), failure)
	})
	return takesRender(s.register(command, renderTimeout))
}
