package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/render"
)

func overlayCommand(s *session) *cobra.Command {
	var out string
	var onlyChecks bool
	command := &cobra.Command{
		Use:   "overlay FOLDER [FILE...] --out DIR",
		Short: "Write a kustomization that carries the policy's edits, for Flux, Argo CD or kubectl",
		Long: `Writes DIR/kustomization.yaml, which wraps the kustomization in FOLDER and patches its objects and
HelmReleases. Commit it, and deploy DIR in place of FOLDER. Any FILE holds the sources and
ConfigMaps that those HelmReleases refer to, where FOLDER lacks them.`,
		Example: `  pinfloat overlay apps/prod --out deploy/prod
  pinfloat overlay apps/prod infrastructure/sources.yaml --out deploy/prod --check`,
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 || out == "" {
			return errors.New("name the folder to wrap, and the overlay's own with --out; see pinfloat overlay --help")
		}
		update, err := s.overlay(command.Context(), args[0], out, args[1:])
		if err := s.reportResult(update.Report, err); err != nil {
			return err
		}
		switch {
		case update.IsCurrent:
			return s.say(update.File + " is unchanged")
		case onlyChecks:
			return exitError{exitManifests, fmt.Errorf("%s is out of date; run this without --check", update.File)}
		}
		if err := update.Write(); err != nil {
			return err
		}
		return s.say("wrote " + update.File)
	}
	command.Flags().StringVar(&out, "out", "", "the folder `DIR` to write the overlay into")
	command.Flags().BoolVar(&onlyChecks, "check", false, "write nothing, and exit 1 if the overlay is out of date")
	return s.needsObjects(s.register(command, renderTimeout))
}

func (s *session) overlay(
	ctx context.Context, folder, out string, sources []string,
) (update render.OverlayUpdate, err error) {
	how := render.OverlayOptions{
		Folder: folder, Out: out, Sources: &render.Manifests{}, ReleaseOptions: s.releaseOptions(),
	}
	for _, name := range sources {
		if err := s.read(how.Sources, name); err != nil {
			return update, err
		}
	}
	if err := s.checkForPolicy(&render.Manifests{}); err != nil {
		return update, err
	}
	err = building(ctx, func(ctx context.Context) error {
		update, err = render.Overlay(ctx, s.options(), how)
		return err
	})
	return update, err
}

// say prints a line, except under --quiet.
func (s *session) say(line string) error {
	if s.quiet {
		return nil
	}
	_, err := fmt.Fprintln(s.stdout, output.Escape(line))
	return written(err)
}
