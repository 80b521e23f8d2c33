package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/internal/pipeline"
)

func diffCommand(s *session) *cobra.Command {
	var exitOnChange bool
	command := &cobra.Command{
		Use:   "diff [FILE...]",
		Short: "Show what the policy would change, and which line of it does",
		Example: `  helm template web ./chart | pinfloat diff -p pinfloat.yaml
  helm get manifest web | pinfloat diff -p pinfloat.yaml --exit-code`,
		RunE: func(command *cobra.Command, files []string) error {
			result, err := s.openAndRun(command, files, pipeline.Options{KeepChanges: true})
			if err == nil {
				err = s.conclude(result)
			}
			if err != nil {
				return err
			}
			// Joining files can adjust a document's layout, which is no change.
			changed := slices.DeleteFunc(result.Edited, func(e pipeline.Edited) bool { return e.Changes == nil })
			if err := output.Diff(s.stdout, changed); err != nil || !exitOnChange || len(changed) == 0 {
				return written(err)
			}
			return exitError{exitManifests, errReported}
		},
	}
	command.Flags().BoolVar(&exitOnChange, "exit-code", false, "exit 1 if anything would change")
	return s.register(command, renderTimeout)
}
