package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/gitops/argocd"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const (
	exitOK          = 0
	exitManifests   = 1
	exitUsage       = 2
	exitRegistry    = 3
	exitInterrupted = 130
)

var (
	// errReported marks a failure whose findings have been written.
	errReported    = errors.New("already reported")
	errInterrupted = errors.New("interrupted; nothing was written")
	errStrict      = errors.New("warnings fail the run under --strict")
)

// exitError gives an error its exit code. Without one it is a fault of usage, policy or lock file.
type exitError struct {
	code int
	error
}

func (e exitError) Unwrap() error { return e.error }

func exitCode(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	if errors.Is(err, fetch.ErrNoAnswer) {
		return exitRegistry
	}
	_, isFailure := errors.AsType[*program.Failure](err)
	_, isUnfetched := errors.AsType[fetch.Failure](err)
	if _, isUnread := errors.AsType[argocd.FolderError](err); isFailure || isUnfetched || isUnread {
		return exitManifests
	}
	if errors.Is(err, errInterrupted) {
		return exitInterrupted
	}
	return exitUsage
}

// failedBy is the error for findings that fail a run. The highest code wins.
func failedBy(r report.Report, runErr error) error {
	code := exitManifests
	switch {
	case errors.Is(runErr, render.ErrRegistry):
		code = exitRegistry
	case r.Has(report.Offline):
		code = exitUsage
	}
	return exitError{code, errReported}
}

// written gives a failed write to stdout its message and exit code.
func written(err error) error {
	if err == nil {
		return nil
	}
	return exitError{exitManifests, fmt.Errorf("cannot write the output: %w", err)}
}

// catchClosedPipe must come before starting any program, which would inherit main's ignored SIGPIPE.
func catchClosedPipe() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// interruptibly runs work with a context that Ctrl-C cancels. Elsewhere the
// signal keeps its default, which stops a blocked read or a long parse too.
func interruptibly(ctx context.Context, work func(context.Context) error) error {
	catchClosedPipe()
	ctx, stop := signal.NotifyContext(ctx, stopSignals...)
	defer stop()
	err := work(ctx)
	if errors.Is(ctx.Err(), context.Canceled) {
		return errInterrupted
	}
	return err
}
