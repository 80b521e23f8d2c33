package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/host/argocd"
	"github.com/pinfloat/pinfloat/internal/host/output"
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
	group.AddCommand(generate, parameters)
	return group
}

func (s *session) generate(ctx context.Context, kustomizeOptions []string) error {
	if host := render.Host(s.host.value); host != "" && host != render.ArgoCD {
		return fmt.Errorf("--host is %s, and this command runs under %s", host, render.ArgoCD)
	}
	sidecar := argocd.Sidecar{
		HasPolicy: s.namedPolicies() != nil, KustomizeOptions: kustomizeOptions, Offline: s.offline, Timeout: s.timeout,
	}
	app, err := sidecar.Open()
	if err != nil {
		return err
	}
	if len(s.layers(slices.Concat(s.namedPolicies(), app.PolicyFiles)...)) == 0 {
		return argocd.ErrNoPolicy
	}
	app.Namespace = cmp.Or(s.namespace, app.Namespace)
	options, err := s.optionsFor(app)
	if err != nil {
		return err
	}
	sidecar.Hosts = options.Policy.Hosts()
	sidecar.Connect = options.Connect
	var manifests render.Manifests
	err = interruptibly(ctx, func(ctx context.Context) error { return sidecar.Render(ctx, app, &manifests) })
	if err != nil {
		return err
	}
	tuneCollector(s.expectedHeap(&manifests))
	// Zero would be no deadline.
	options.Timeout = max(options.Timeout-sidecar.FetchTime, time.Nanosecond)
	return s.deliver(render.Apply(ctx, &manifests, options))
}

// optionsFor trusts the paths in flags, which are the sidecar's, and confines the app's.
func (s *session) optionsFor(app *argocd.Plugin) (options render.Options, err error) {
	options = s.options()
	options.Namespace = app.Namespace
	options.Host = render.ArgoCD
	options.PlainLists = true
	options.Empty = cmp.Or(options.Empty, render.RefuseEmpty)
	options.Layers = nil
	options.Policy, err = render.LoadLayers(s.layers(slices.Concat(s.namedPolicies(), app.PolicyFiles)...)...)
	if err != nil {
		return options, err
	}
	if err := app.ConfineNamed(options.Policy.NamedFiles()); err != nil {
		return options, err
	}
	if options.LockFile == "" {
		options.LockFile, err = app.LockFile(options.Policy.LockFile())
	}
	return options, err
}
