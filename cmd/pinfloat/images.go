package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/pkg/render"
)

func imagesCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "images [FILE...]",
		Short: "List every image, the rule that decides it and what it becomes",
		Example: `  helm template web ./chart | pinfloat images
  pinfloat images clusters/prod
  pinfloat images . --base origin/main -o markdown
  helm template web ./chart | pinfloat images -o pairs | xargs -n 2 crane copy`,
	}
	format := formatFlag(command, listingPrinters)
	s.takesBase(command, "list only images that have changed since then")
	command.Args = func(*cobra.Command, []string) error {
		// A chart's bump makes its overlay stale, and the comment on that pull request must still show the new images.
		s.skipsOverlays = s.base != ""
		switch chosen := format.chosen(); {
		case s.base == "" && chosen.print == nil:
			return fmt.Errorf("-o %s shows what changes, so it needs --base", chosen.name)
		case s.base != "" && changePrinters[chosen.name] == nil:
			return fmt.Errorf("-o %s shows no changes; with --base, choose table, json or markdown", chosen.name)
		}
		return nil
	}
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
		if s.base != "" {
			return cmp.Or(written(changePrinters[format.value](s, listing.Compared)), failure)
		}
		return cmp.Or(written(format.chosen().print(s, listing)), failure)
	})
	return takesRender(s.register(command, renderTimeout))
}
