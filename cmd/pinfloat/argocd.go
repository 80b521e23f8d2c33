package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/gitops/argocd"
	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/render"
)

const kustomizeOptionsVariable = "PINFLOAT_KUSTOMIZE_OPTIONS"

func argoCDCommand(s *session) *cobra.Command {
	var kustomizeOptions string
	generate := s.needsObjects(s.register(&cobra.Command{
		Use:   "generate",
		Short: "Render the chart, kustomization or manifests in this folder, then filter them",
		Long: `Renders the working folder as Argo CD would, then applies the policy. A policy
from --policy or $PINFLOAT_POLICY is the base layer, and the policy parameter goes on top.
A file from --enforce or $PINFLOAT_ENFORCE goes under both, and no app can weaken its checks.`,
		Example: `  ARGOCD_APP_NAME=web ARGOCD_APP_NAMESPACE=prod pinfloat argocd generate`,
		Args:    cobra.NoArgs,
	}, renderTimeout))
	relock := addRelock(generate)
	cobra.CheckErr(generate.Flags().MarkHidden("relock"))
	generate.RunE = func(command *cobra.Command, _ []string) error {
		if entries, err := relock.chosen(); entries != "" || err != nil {
			return errors.New("--relock and $" + relockVariable +
				" are refused under Argo CD, which would deploy digests that no commit holds; run pinfloat lock in CI")
		}
		return s.generate(command.Context(),
			strings.Fields(cmp.Or(kustomizeOptions, os.Getenv(kustomizeOptionsVariable))))
	}
	generate.Flags().StringVar(&kustomizeOptions, "kustomize-options", "",
		"`OPTIONS` for kustomize build, separated by spaces (default $"+kustomizeOptionsVariable+")")
	parameters := &cobra.Command{
		Use:     "parameters",
		Short:   "Announce the plugin's parameters to Argo CD",
		Example: `  pinfloat argocd parameters`,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return written(output.JSON(s.stdout, argocd.Announcements)) },
	}
	group := needsSubcommand(&cobra.Command{
		Use: "argocd", Short: "Run as an Argo CD config management plugin", Example: generate.Example,
	})
	group.AddCommand(generate, parameters, argoCDInstallCommand(generate))
	return group
}

func argoCDInstallCommand(generate *cobra.Command) *cobra.Command {
	return &cobra.Command{
		Use:   "install DIR [-- FLAG...]",
		Short: "Copy this binary and a plugin.yaml into the folder that the sidecar mounts",
		Long: `An init container runs this, so that the sidecar can use Argo CD's own image.
The sidecar must mount DIR at the same path. It gives each FLAG to generate.`,
		Example: `  pinfloat argocd install /home/argocd/cmp-server/config -- --offline`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			// A mistyped flag would otherwise fail every app, and not the pod's start.
			err := generate.ParseFlags(args[1:])
			if err = cmp.Or(err, generate.ValidateArgs(generate.Flags().Args())); err != nil {
				return fmt.Errorf("%w; see pinfloat argocd generate --help", err)
			}
			if err := argocd.Install(args[0], args[1:]); err != nil {
				return fmt.Errorf("cannot install the plugin: %w", err)
			}
			return nil
		},
	}
}

func (s *session) generate(ctx context.Context, kustomizeOptions []string) error {
	options, how := s.options(), s.releaseOptions()
	// The app's folder may have a default policy, and no parent's counts.
	options.Layers = s.layers(s.namedPolicies()...)
	how.KustomizeOptions = kustomizeOptions
	var manifests *render.Manifests
	err := s.building(ctx, func(ctx context.Context) (err error) {
		manifests, options, err = render.Generate(ctx, options, how)
		return err
	})
	if err != nil {
		return err
	}
	tuneCollector(s.expectedHeap(manifests))
	return s.deliver(render.Apply(ctx, manifests, options))
}
