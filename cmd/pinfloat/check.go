package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/pkg/render"
)

func checkCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Run the policy and print only the findings",
		Example: `  helm template web ./chart | pinfloat check --strict
  pinfloat check . --base origin/main
  pinfloat check --host helm3 -o sarif --source-root chart rendered.yaml > pinfloat.sarif`,
	}
	format := s.printsFindings(s.takesBase(command, "fail only on findings that are new since then"))
	command.RunE = s.withManifests(func(ctx context.Context, manifests *render.Manifests) error {
		found, err := render.Check(ctx, manifests, format.needs(s.options()))
		return s.printFindings(found, err, format)
	})
	return takesRender(s.needsObjects(s.register(command, renderTimeout)))
}
