package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/pkg/render"
)

// takesEnforce adds --enforce.
func (f *flags) takesEnforce(command *cobra.Command) *cobra.Command {
	command.Flags().Var(&f.enforce, "enforce",
		"a policy whose checks no other policy can weaken (default $PINFLOAT_ENFORCE)")
	return command
}

// layers returns the enforced file, if there is one, and then the files given.
func (f *flags) layers(files ...string) []render.Layer {
	layers := render.FileLayers(files...)
	enforced := cmp.Or(string(f.enforce), os.Getenv("PINFLOAT_ENFORCE"))
	if enforced == "" {
		return layers
	}
	return append([]render.Layer{{Name: enforced, Enforced: true}}, layers...)
}
