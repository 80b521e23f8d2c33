package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/render"
)

// withManifests makes a command's action of work, which gets the files and folders named, or stdin for none or for "-".
func (s *session) withManifests(
	work func(context.Context, *render.Manifests) error,
) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, files []string) error {
		if s.base != "" && (len(files) == 0 || slices.Contains(files, "-") || !renders(command)) {
			return errors.New("--base renders the same files at that revision, so it takes neither stdin " +
				"nor --render=false; name a folder, such as the dot")
		}
		if len(files) == 0 && output.IsTerminal(s.stdin) {
			fmt.Fprint(s.stderr, command.UsageString())
			return errors.New("no input; pipe manifests in, or name a file")
		}
		if len(files) == 0 {
			files = []string{"-"}
		}
		var manifests render.Manifests
		var folders []string
		for _, name := range files {
			err := s.read(&manifests, name)
			if _, isNotPlain := errors.AsType[render.NotPlainError](err); isNotPlain && renders(command) {
				folders = append(folders, name)
			} else if err != nil {
				return orMisspeltCommand(err, command, name)
			}
		}
		whole, err := s.withReleases(command, &manifests, folders)
		if err != nil {
			return err
		}
		if err := s.checkForPolicy(whole); err != nil {
			return err
		}
		tuneCollector(s.expectedHeap(whole))
		return work(command.Context(), whole)
	}
}

func (s *session) read(manifests *render.Manifests, name string) error {
	if name == "-" {
		return manifests.Read(output.StandardInput, s.stdin)
	}
	return manifests.ReadPath(name)
}

// orMisspeltCommand replaces the error for a file that the filter lacks, if its name is nearly a command's.
func orMisspeltCommand(err error, command *cobra.Command, name string) error {
	command.SuggestionsMinimumDistance = 2
	similar := command.SuggestionsFor(name)
	if !errors.Is(err, os.ErrNotExist) || command.HasParent() || len(similar) == 0 {
		return err
	}
	return fmt.Errorf("%q is no file and no command; did you mean %q?", name, similar[0])
}
