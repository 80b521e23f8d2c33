package main

import (
	"bytes"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/host/krm"
	"github.com/pinfloat/pinfloat/internal/pipeline"
)

func filterCommand(s *session) *cobra.Command {
	return s.register(&cobra.Command{
		Use:   "pinfloat [FILE...]",
		Short: "Rewrite and check the images in rendered Kubernetes manifests",
		Long: `pinfloat reads rendered manifests, floats or pins their images under a policy,
checks required values, gives Jobs their defaults, and writes the result.
It changes nothing else, and on any failure it writes nothing.

Exit codes: 0 done, 1 the manifests fail, 2 wrong usage, policy or lock file,
3 a registry gave no answer.`,
		Example: `  helm install web ./chart --post-renderer pinfloat --post-renderer-args --policy=pinfloat.yaml
  kustomize build overlays/prod | pinfloat -p base.yaml -p prod.yaml`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, files []string) error {
			result, err := s.openAndRun(command, files, pipeline.Options{})
			if err != nil {
				return err
			}
			return s.deliver(result)
		},
	}, renderTimeout)
}

// deliver writes the manifests, or nothing if the run failed.
func (s *session) deliver(result *pipeline.Result) error {
	if err := s.conclude(result); err != nil {
		return err
	}
	if !s.isResourceList || result.Findings == nil {
		s.delivered = true
		return written(result.Write(s.stdout))
	}
	var list bytes.Buffer
	if err := result.Write(&list); err != nil {
		return err
	}
	answer, err := krm.AddResults(list.Bytes(), result.Findings)
	if err == nil {
		s.delivered = true
		_, err = s.stdout.Write(answer)
	}
	return written(err)
}
