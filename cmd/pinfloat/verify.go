package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/audit"
	"github.com/pinfloat/pinfloat/internal/images"
	"github.com/pinfloat/pinfloat/internal/pipeline"
)

func verifyCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "verify [FILE...]",
		Short: "Ask the registries whether every final image exists and has its platforms",
		Example: `  helm template web ./chart | pinfloat verify -p pinfloat.yaml
  kustomize build overlays/prod | pinfloat verify -o github`,
	}
	format := findingsFormat(command)
	command.RunE = func(command *cobra.Command, files []string) error {
		result, err := s.openAndRun(command, files, pipeline.Options{NeedObjects: true, KeepImages: true, KeepChanges: format.chosen == "json"})
		if err == nil {
			err = s.audit(command.Context(), result, result.Images)
		}
		if err == nil {
			err = s.printFindings(result, format)
		}
		if err == nil && !s.quiet && format.chosen == "text" {
			fmt.Fprintf(s.stderr, "images verified: %d\n", len(images.Final(result.Images)))
		}
		return err
	}
	return s.needsObjects(s.register(command, auditTimeout))
}

// audit adds what the registries say of some images to the result's findings.
func (s *session) audit(ctx context.Context, result *pipeline.Result, some []images.Image) error {
	switch {
	case len(some) == 0:
		return nil
	case s.offline:
		return errors.New("this must ask the registries, which --offline forbids")
	}
	return s.askRegistries(ctx, func(ctx context.Context) {
		result.Add(audit.Images(ctx, s.client, s.policy, some)...)
	})
}
