package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/images"
	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/internal/pipeline"
)

func imagesCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "images [FILE...]",
		Short: "List every image, the rule that decides it and what it becomes",
		Example: `  helm template web ./chart | pinfloat images -p pinfloat.yaml
  helm template web ./chart | pinfloat images -o list > to-mirror.txt`,
	}
	format := formatFlag(command, "table", "json", "list")
	command.RunE = func(command *cobra.Command, files []string) error {
		result, err := s.openAndRun(command, files, pipeline.Options{KeepImages: true})
		if err == nil {
			err = s.conclude(result)
		}
		switch {
		case err != nil:
			return err
		case format.chosen == "json":
			return written(output.ImageJSON(s.stdout, result.Images))
		case format.chosen == "table":
			return written(output.ImageTable(s.stdout, result.Images))
		}
		if !s.quiet && slices.ContainsFunc(result.Images, func(image images.Image) bool { return image.Suspected }) {
			fmt.Fprintln(s.stderr, "note: suspected images are not in this list; -o table shows them, and discover in the policy includes them")
		}
		return written(output.ImageList(s.stdout, result.Images))
	}
	return s.register(command, renderTimeout)
}
