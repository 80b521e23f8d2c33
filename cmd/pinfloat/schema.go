package main

import (
	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/internal/policy"
)

func schemaCommand(s *session) *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the policy's JSON Schema, for completion in editors",
		Example: `  pinfloat schema > pinfloat.schema.json
  # and as the policy's first line: # yaml-language-server: $schema=pinfloat.schema.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return written(output.JSON(s.stdout, policy.JSONSchema())) },
	}
}
