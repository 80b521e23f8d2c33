package main

import (
	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/render"
)

func schemaCommand(s *session) *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the policy's JSON Schema, for completion in editors",
		Example: `  pinfloat schema > pinfloat.schema.json
  # and as the policy's first line: # yaml-language-server: $schema=pinfloat.schema.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			schema, err := render.PolicySchema()
			if err != nil {
				return err
			}
			return written(output.JSON(s.stdout, schema))
		},
	}
}
