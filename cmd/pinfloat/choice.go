package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
)

// choice is the value of a flag that takes one of some words.
type choice struct {
	value string
	words []string
	// label stands for the value in help.
	label string
}

// addTo adds the flag, with its words in its help and in completion.
func (c *choice) addTo(command *cobra.Command, name, shorthand, meaning string) {
	command.Flags().VarP(c, name, shorthand, meaning+": "+strings.Join(c.words, ", "))
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name,
		cobra.FixedCompletions(c.words, cobra.ShellCompDirectiveNoFileComp)))
}

func (c *choice) String() string { return c.value }

func (c *choice) Type() string { return c.label }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.words, strings.ToLower(value)) {
		return errors.New(textmatch.Nearest(value, c.words))
	}
	c.value = strings.ToLower(value)
	return nil
}
