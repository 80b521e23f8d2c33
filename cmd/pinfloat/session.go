package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/host/argocd"
	"github.com/pinfloat/pinfloat/internal/host/krm"
	"github.com/pinfloat/pinfloat/internal/images"
	"github.com/pinfloat/pinfloat/internal/lock"
	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/internal/pipeline"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/registry"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// session is the steps that commands share: read, load, run, conclude.
type session struct {
	flags
	stdin          io.Reader
	stdout, stderr io.Writer

	inputs         pipeline.Reader
	isResourceList bool
	policy         *policy.Policy
	locked         lock.Entries
	client         *registry.Client
	deadline       time.Time
	// delivered is set once the filter has started to write manifests.
	delivered bool
}

// namedPolicies are the files that the flags or the environment name.
func (s *session) namedPolicies() []string {
	if file := os.Getenv("PINFLOAT_POLICY"); s.policies == nil && file != "" {
		return []string{file}
	}
	return s.policies
}

// open reads the input, the policy and the lock file.
func (s *session) open(command *cobra.Command, files []string) (err error) {
	if err := s.readInputs(command, files); err != nil {
		return err
	}
	policyFiles := s.namedPolicies()
	if policyFiles == nil {
		policyFiles = policy.DefaultFile()
	}
	var functionConfig []policy.Layer
	s.isResourceList, functionConfig = krm.Detect(s.inputs.Inputs)
	if s.policy, err = policy.Load(policyFiles, functionConfig...); err != nil {
		return err
	}
	s.lockFile = cmp.Or(s.lockFile, lock.DefaultPath(policyFiles))
	s.locked, err = lock.Read(s.lockFile)
	return err
}

// openAndRun is open, then run.
func (s *session) openAndRun(command *cobra.Command, files []string, options pipeline.Options) (*pipeline.Result, error) {
	if err := s.open(command, files); err != nil {
		return nil, err
	}
	return s.run(command.Context(), options)
}

// run applies the policy. options holds what is particular to the command.
func (s *session) run(ctx context.Context, options pipeline.Options) (*pipeline.Result, error) {
	tuneCollector(s.inputs.Size())
	options.Policy, options.Namespace = s.policy, s.namespace
	options.UnderGitOps = options.UnderGitOps || argocd.IsRendering()
	options.NeedObjects = options.NeedObjects && !s.allowEmpty
	options.KeepChanges = options.KeepChanges || s.verbose || s.reportFile != ""
	options.Digests.Locked, options.Digests.LockAdvice = s.locked, lock.Advice(s.lockFile, s.policy.Files, s.namespace)
	if !s.offline {
		options.Resolver = func(ctx context.Context, references []string) (answers map[string]images.Answer, err error) {
			err = s.askRegistries(ctx, func(ctx context.Context) { answers = s.client.Resolve(ctx, references) })
			return answers, err
		}
	}
	return pipeline.Run(ctx, s.inputs.Inputs, options)
}

// askRegistries runs work with the client ready, under the one deadline that all registry work shares.
func (s *session) askRegistries(ctx context.Context, work func(context.Context)) (err error) {
	if s.client == nil {
		if s.client, err = registry.New(s.policy.Registries, "pinfloat/"+version()); err != nil {
			return err
		}
		if s.deadline = time.Now().Add(s.timeout); !s.quiet {
			s.client.Progress = output.Progress(s.stderr)
		}
	}
	return interruptibly(ctx, func(ctx context.Context) error {
		ctx, cancel := context.WithDeadline(ctx, s.deadline)
		defer cancel()
		work(ctx)
		return nil
	})
}

// conclude writes the report and the messages of a command whose stdout is for
// something else. It returns an error if the run failed.
func (s *session) conclude(result *pipeline.Result) error {
	return s.concludeWith(result, func() error {
		// Messages are a courtesy here: a closed stderr must not fail a deploy.
		_ = output.Text(s.stderr, s.shown(result.Report), s.verbose)
		return nil
	})
}

func (s *session) concludeWith(result *pipeline.Result, show func() error) error {
	if err := s.writeReport(result.Report); err != nil {
		return err
	}
	failed := result.Failed(s.strict)
	if s.verbose && !failed {
		_ = output.Changes(s.stderr, result.Changes)
	}
	if err := show(); err != nil || !failed {
		return err
	}
	if !result.Failed(false) {
		output.Error(s.stderr, errStrict)
	}
	return failedBy(result.Findings)
}

// shown is what to print. -q drops notes, and warnings unless they fail the run.
func (s *session) shown(r report.Report) []report.Finding {
	switch {
	case !s.quiet:
		return slices.Concat(r.Findings, r.Notes)
	case s.strict:
		return r.Findings
	}
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool { return f.Severity == report.Warn })
}

func (s *session) writeReport(r report.Report) error {
	if s.reportFile == "" {
		return nil
	}
	var text bytes.Buffer
	err := output.Report(&text, r)
	if err == nil {
		err = os.WriteFile(s.reportFile, text.Bytes(), 0o644)
	}
	if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}
