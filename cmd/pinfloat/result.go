package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// reportResult takes the outcome of an engine call for a command whose stdout is for
// something else. It writes the report and the messages, and returns an error if the run failed.
func (s *session) reportResult(r report.Report, runErr error) error {
	return s.reportResultWith(r, runErr, func() error {
		// Messages are a courtesy here: a closed stderr must not fail a deploy.
		_ = output.Text(s.stderr, s.shown(r), s.verbose)
		return nil
	})
}

// printFindings ends a command whose output is its findings.
func (s *session) printFindings(r report.Report, runErr error, format *format[report.Report]) error {
	if s.sourceRoot != "" {
		r.Findings = helm.InChart(r.Findings, s.sourceRoot)
		r.Notes = helm.InChart(r.Notes, s.sourceRoot)
	}
	return s.reportResultWith(r, runErr, func() error { return written(format.chosen().print(s, r)) })
}

func (s *session) reportResultWith(r report.Report, runErr error, show func() error) error {
	stoppedEarly := runErr != nil && len(r.Findings) == 0
	if stoppedEarly {
		return runErr
	}
	s.releases, s.compared = r.Releases, r.Base
	if err := s.writeReport(r); err != nil {
		return err
	}
	if err := s.logFindings(r); err != nil {
		return err
	}
	if s.verbose && runErr == nil {
		_ = output.Changes(s.stderr, r.Changes)
	}
	if s.verbose {
		_ = output.Exemptions(s.stderr, r.Exemptions)
	}
	defer s.noteMissingPolicy()
	if err := show(); err != nil || runErr == nil {
		return err
	}
	if !r.Failed(false) {
		s.tell(errStrict)
	}
	return failedBy(r, runErr)
}

// shown is what to print. -q drops notes, and warnings unless they fail the run.
func (s *session) shown(r report.Report) []report.Finding {
	switch {
	case !s.quiet && r.Notes != nil:
		return slices.Concat(r.Findings, r.Notes)
	case !s.quiet || s.strict:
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
