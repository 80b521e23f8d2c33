package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/host/argocd"
	"github.com/pinfloat/pinfloat/internal/lock"
	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/internal/pipeline"
	"github.com/pinfloat/pinfloat/internal/policy"
)

func argoCDCommand(s *session) *cobra.Command {
	generate := s.needsObjects(s.register(&cobra.Command{
		Use:   "generate",
		Short: "Render the chart, kustomization or manifests in this folder, then filter them",
		Long: `Renders the working folder as Argo CD would, then applies the policy. A policy
from --policy or $PINFLOAT_POLICY is the base layer, and the policy parameter goes on top.`,
		Example: `  ARGOCD_APP_NAME=web ARGOCD_APP_NAMESPACE=prod pinfloat argocd generate`,
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return s.generate(command.Context()) },
	}, renderTimeout))
	parameters := &cobra.Command{
		Use:     "parameters",
		Short:   "Announce the plugin's parameters to Argo CD",
		Example: `  pinfloat argocd parameters`,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return written(output.JSON(s.stdout, argocd.Announcements)) },
	}
	group := needsSubcommand(&cobra.Command{Use: "argocd", Short: "Run as an Argo CD config management plugin", Example: generate.Example})
	group.AddCommand(generate, parameters)
	return group
}

func (s *session) generate(ctx context.Context) error {
	app, err := argocd.Open(s.namedPolicies() != nil)
	if err != nil {
		return err
	}
	if err := s.loadForApp(app); err != nil {
		return err
	}
	if err := interruptibly(ctx, func(ctx context.Context) error { return app.Render(ctx, &s.inputs) }); err != nil {
		return err
	}
	result, err := s.run(ctx, pipeline.Options{NeedObjects: true, UnderGitOps: true})
	if err != nil {
		return err
	}
	return s.deliver(result)
}

// loadForApp trusts the paths in flags, which are the sidecar's, and confines the app's.
func (s *session) loadForApp(app *argocd.App) (err error) {
	app.Namespace = cmp.Or(s.namespace, app.Namespace)
	s.namespace = app.Namespace
	if s.policy, err = policy.Load(slices.Concat(s.namedPolicies(), app.PolicyFiles)); err != nil {
		return err
	}
	if err := app.ConfinePolicy(s.policy); err != nil {
		return err
	}
	switch named := s.namedPolicies(); {
	case s.lockFile != "":
	case app.PolicyFiles == nil && named != nil:
		s.lockFile = lock.DefaultPath(named)
	default:
		s.lockFile = lock.DefaultPath(app.PolicyFiles)
		if err := app.Confine(s.lockFile); err != nil {
			return err
		}
	}
	s.locked, err = lock.Read(s.lockFile)
	return err
}
