package main

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/pkg/render"
)

// enforcedFile is the value of --enforce. It refuses the two slips that would drop a file unseen.
type enforcedFile struct{ path string }

func (e *enforcedFile) String() string { return e.path }

func (e *enforcedFile) Type() string { return "FILE" }

func (e *enforcedFile) Set(path string) error {
	switch {
	case path == "":
		return errors.New("the name is empty; a shell variable is probably unset")
	case e.path != "" && e.path != path:
		return errors.New("only one file can be enforced")
	}
	e.path = path
	return nil
}

// takesEnforce adds --enforce.
func (f *flags) takesEnforce(command *cobra.Command) *cobra.Command {
	command.Flags().Var(&f.enforce, "enforce", "the first layer, whose checks no other can weaken (default $PINFLOAT_ENFORCE)")
	return command
}

// layers returns the enforced file, if there is one, and then the files given.
func (f *flags) layers(files ...string) []render.Layer {
	layers := render.FileLayers(files...)
	enforced := cmp.Or(f.enforce.path, os.Getenv("PINFLOAT_ENFORCE"))
	if enforced == "" {
		return layers
	}
	return append([]render.Layer{{Name: enforced, Enforced: true}}, layers...)
}
