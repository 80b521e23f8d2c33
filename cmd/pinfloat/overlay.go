package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/render"
)

func overlayCommand(s *session) *cobra.Command {
	var out, component string
	var onlyChecks bool
	command := &cobra.Command{
		Use:   "overlay FOLDER [FILE...] {--component DIR | --out DIR}",
		Short: "Write the policy's edits as kustomize patches, for Flux, Argo CD or kubectl",
		Long: `Writes patches for FOLDER's objects, and for all that its Flux Kustomizations and HelmReleases deploy.
Commit them. With --component, FOLDER is the one that Flux syncs, and you list DIR in its kustomization.
With --out, DIR wraps the kustomization in FOLDER, and you deploy DIR in its place.
Name a FILE to supply the folder's Flux Kustomization, or a source or ConfigMap that is applied by hand.`,
		Example: `  pinfloat overlay clusters/prod --component clusters/pins/prod
  pinfloat overlay apps/prod --out deploy/prod --check`,
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 || (out == "") == (component == "") {
			return errors.New("name your folder, and the overlay's own with --out or with --component; " +
				"see pinfloat overlay --help")
		}
		how := render.OverlayOptions{Folder: args[0], Out: out + component, AsComponent: component != ""}
		update, err := s.overlay(command.Context(), how, args[1:])
		if err := s.reportResult(update.Report, err); err != nil {
			return err
		}
		outcome := update.File + " is unchanged"
		switch {
		case update.IsCurrent:
		case onlyChecks:
			return exitError{exitManifests, fmt.Errorf("%s is out of date; run this without --check", update.File)}
		default:
			outcome, err = "wrote "+update.File, update.Write()
		}
		if err != nil {
			return err
		}
		return s.say(outcome + "\n" + update.ToAdd)
	}
	command.Flags().StringVar(&component, "component", "", "write a Flux cluster's component into the folder `DIR`")
	command.Flags().StringVar(&out, "out", "", "write a kustomization that wraps FOLDER into the folder `DIR`")
	command.Flags().BoolVar(&onlyChecks, "check", false, "write nothing, and exit 1 if the overlay is out of date")
	return s.needsObjects(s.register(command, renderTimeout))
}

func (s *session) overlay(
	ctx context.Context, how render.OverlayOptions, sources []string,
) (update render.OverlayUpdate, err error) {
	how.Sources, how.ReleaseOptions = &render.Manifests{}, s.releaseOptions()
	for _, name := range sources {
		if err := s.read(how.Sources, name); err != nil {
			return update, err
		}
	}
	if err := s.checkForPolicy(&render.Manifests{}); err != nil {
		return update, err
	}
	err = s.building(ctx, func(ctx context.Context) error {
		update, err = render.Overlay(ctx, s.options(), how)
		return err
	})
	return update, err
}

// say prints some lines, except under --quiet.
func (s *session) say(text string) (err error) {
	for line := range strings.Lines(text) {
		if err == nil && !s.quiet {
			_, err = fmt.Fprintln(s.stdout, output.Escape(strings.TrimSuffix(line, "\n")))
		}
	}
	return written(err)
}
