package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/pipeline"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/starter"
)

func initCommand(s *session) *cobra.Command {
	return &cobra.Command{
		Use:     "init [FILE...]",
		Short:   "Print a commented starter policy that fits the input",
		Example: `  helm template web ./chart | pinfloat init > pinfloat.yaml`,
		RunE: func(command *cobra.Command, files []string) error {
			if err := s.readInputs(command, files); err != nil {
				return err
			}
			s.policy, s.quiet = &policy.Policy{}, true
			result, err := s.run(command.Context(), pipeline.Options{KeepImages: true})
			if err != nil {
				return err
			}
			// Only input that is no manifests stops it: the policy may be what mends a failed check.
			if err := s.conclude(result); err != nil && result.Has(checkid.Syntax, checkid.Limit, checkid.ObjectIdentity) {
				return err
			}
			_, err = io.WriteString(s.stdout, starter.Policy(result.Images, result.PlainJobs))
			return written(err)
		},
	}
}
