package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/host/argocd"
	"github.com/pinfloat/pinfloat/internal/host/output"
	"github.com/pinfloat/pinfloat/pkg/render"
)

// takesRender adds --render.
func (f *flags) takesRender(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVar(&f.render, "render", false,
		"also take in what each Argo CD Application and Flux HelmRelease deploys")
	return command
}

// withReleases returns the manifests themselves without --render.
func (s *session) withReleases(ctx context.Context, manifests *render.Manifests) (whole *render.Manifests, err error) {
	if !s.render {
		return manifests, nil
	}
	err = interruptibly(ctx, func(ctx context.Context) error {
		whole, err = render.WithReleases(ctx, manifests, s.options(), s.releaseOptions())
		return err
	})
	return whole, err
}

func (s *session) releaseOptions() render.ReleaseOptions {
	cluster := argocd.ClusterFromEnvironment()
	how := render.ReleaseOptions{
		Offline: s.offline, KubeVersion: cluster.KubeVersion, APIVersions: cluster.APIVersions,
		KustomizeOptions: strings.Fields(os.Getenv(kustomizeOptionsVariable)),
	}
	if !s.quiet {
		how.Progress = output.Progress(s.stderr, "Rendering", "releases")
	}
	return how
}
