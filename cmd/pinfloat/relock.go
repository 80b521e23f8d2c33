package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/render"
)

const (
	relockVariable = "PINFLOAT_RELOCK"
	relockAll      = "all"
)

// relockFlag is the value of --relock.
type relockFlag struct{ choice }

func addRelock(command *cobra.Command) *relockFlag {
	f := &relockFlag{choice{words: []string{"missing", relockAll}, label: "ENTRIES"}}
	f.addTo(command, "relock", "",
		"update these entries of the lock file while rendering (default $"+relockVariable+")")
	return f
}

// chosen is the flag's word, else the variable's, else "".
func (f *relockFlag) chosen() (string, error) {
	word := os.Getenv(relockVariable)
	if f.value != "" || word == "" {
		return f.value, nil
	}
	if err := f.Set(word); err != nil {
		return "", fmt.Errorf("%s is %q; %w", relockVariable, word, err)
	}
	return f.value, nil
}

// relock is the filter that also writes its lock file.
func (s *session) relock(ctx context.Context, manifests *render.Manifests, entries string) error {
	applied, update, err := render.Relock(ctx, manifests, s.options(), render.LockOptions{Update: entries == relockAll})
	if err := s.reportResult(applied.Report, err); err != nil {
		return err
	}
	outcome, err := writeLock(ctx, update)
	if err != nil {
		return err
	}
	if (outcome.ChangedFiles() != nil || outcome.Waiting != nil) && !s.quiet {
		// As with findings, a closed stderr must not fail a deploy.
		_ = output.LockChanges(s.stderr, outcome)
	}
	return s.writeManifests(applied)
}
