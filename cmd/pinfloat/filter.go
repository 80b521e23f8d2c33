package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/pkg/render"
)

func filterCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "pinfloat [FILE...]",
		Short: "Rewrite and check the images in rendered Kubernetes manifests",
		Long: `pinfloat reads rendered manifests, floats or pins their images under a policy,
checks required values, gives Jobs their defaults, and writes the result.
It changes nothing else, and on any failure it writes nothing.

Exit codes: 0 done, 1 the manifests fail, 2 wrong usage, policy or lock file,
3 a registry gave no answer.`,
		Example: `  helm install web ./chart --post-renderer pinfloat
  kustomize build overlays/prod | pinfloat -p base.yaml -p prod.yaml`,
		Args: cobra.ArbitraryArgs,
	}
	relock := addRelock(command)
	command.RunE = s.withManifests(func(ctx context.Context, manifests *render.Manifests) error {
		entries, err := relock.chosen()
		switch {
		case err != nil:
			return err
		case entries != "":
			return s.relock(ctx, manifests, entries)
		}
		return s.deliver(render.Apply(ctx, manifests, s.options()))
	})
	return s.register(command, renderTimeout)
}

// deliver writes the manifests, or nothing if the run failed.
func (s *session) deliver(applied render.Output, runErr error) error {
	if err := s.reportResult(applied.Report, runErr); err != nil {
		return err
	}
	return s.writeManifests(applied)
}

func (s *session) writeManifests(applied render.Output) error {
	s.delivered = true
	return written(applied.Write(s.stdout))
}
