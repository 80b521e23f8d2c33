package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// openLog fails before any work, so that a wrong path shows whether or not there is anything to log.
func (s *session) openLog() error {
	switch s.logFile {
	case "":
		return nil
	// The same command line often runs on a laptop and in CI, where nobody is to be told.
	case output.TerminalDevice:
		s.log = output.OpenTerminal()
		return nil
	}
	file, err := os.OpenFile(s.logFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("cannot open the log: %w", err)
	}
	if isOutput(file) {
		return fmt.Errorf("--log %s is the output, and messages must not mix with that", s.logFile)
	}
	s.log = file
	return nil
}

// isOutput leaves out what keeps nothing, as a terminal or the null device, and a stdout that stderr goes into as well.
func isOutput(file *os.File) bool {
	// SameFile is false for what could not be read.
	info, _ := file.Stat()
	stdout, _ := os.Stdout.Stat()
	stderr, _ := os.Stderr.Stat()
	return os.SameFile(info, stdout) && !os.SameFile(info, stderr) && info.Mode()&os.ModeCharDevice == 0
}

// logFindings is not silenced by -q. One write keeps the lines of runs that share a log apart.
func (s *session) logFindings(r report.Report) error {
	if s.log == nil || len(r.Findings)+len(r.Notes) == 0 {
		return nil
	}
	var text bytes.Buffer
	err := output.Text(&text, slices.Concat(r.Findings, r.Notes), s.verbose)
	if err == nil {
		_, err = s.log.Write(text.Bytes())
	}
	if err != nil {
		return fmt.Errorf("cannot write the log: %w", err)
	}
	return nil
}

// tell writes an error that stopped the run.
func (s *session) tell(err error) {
	output.Error(s.stderr, err)
	if s.log != nil {
		output.Error(s.log, err)
	}
}
