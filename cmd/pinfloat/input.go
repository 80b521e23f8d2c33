package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/output"
)

// readInputs reads files, or stdin for none or for "-".
func (s *session) readInputs(command *cobra.Command, files []string) error {
	if len(files) == 0 {
		if output.IsTerminal(s.stdin) {
			fmt.Fprint(s.stderr, command.UsageString())
			return errors.New("no input; pipe manifests in, or name a file")
		}
		files = []string{"-"}
	}
	for _, name := range files {
		if err := s.readInput(name); errors.Is(err, os.ErrNotExist) && !command.HasParent() {
			command.SuggestionsMinimumDistance = 2
			if similar := command.SuggestionsFor(name); len(similar) > 0 {
				return fmt.Errorf("%q is no file and no command; did you mean %q?", name, similar[0])
			}
			return err
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *session) readInput(name string) error {
	if name == "-" {
		return s.inputs.Read(output.StandardInput, s.stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return fmt.Errorf("cannot read the input: %w", err)
	}
	defer file.Close()
	return s.inputs.Read(name, file)
}
