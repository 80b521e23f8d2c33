package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/internal/pipeline"
)

func checkCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "Run the policy and print only the findings",
		Example: `  helm template web ./chart | pinfloat check -p pinfloat.yaml --strict
  pinfloat check -o sarif rendered.yaml > pinfloat.sarif`,
	}
	format := findingsFormat(command)
	command.RunE = func(command *cobra.Command, files []string) error {
		result, err := s.openAndRun(command, files, pipeline.Options{NeedObjects: true, ParseAll: true, KeepChanges: format.chosen == "json"})
		if err != nil {
			return err
		}
		return s.printFindings(result, format)
	}
	return s.needsObjects(s.register(command, renderTimeout))
}

func findingsFormat(command *cobra.Command) *format {
	return formatFlag(command, "text", "json", "sarif", "github")
}

// printFindings concludes a command whose output is its findings.
func (s *session) printFindings(result *pipeline.Result, format *format) error {
	return s.concludeWith(result, func() error {
		switch format.chosen {
		case "json":
			return written(output.Report(s.stdout, result.Report))
		case "sarif":
			return written(output.SARIF(s.stdout, slices.Concat(result.Findings, result.Notes), version()))
		case "github":
			return written(output.GitHub(s.stdout, s.shown(result.Report)))
		}
		return written(output.Text(s.stdout, s.shown(result.Report), s.verbose))
	})
}
