package run

import (
	"context"
	"errors"
	"slices"

	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// The kinds of failure. Package render says what each means.
var (
	ErrFindings = errors.New("the manifests fail the policy")
	ErrRegistry = errors.New("a registry gave no answer")
	ErrPolicy   = errors.New("the policy is wrong")
)

var errOffline = OfPolicy(errors.New("this must ask the registries, which --offline forbids"))

// marked is an error that also matches its kind.
type marked struct{ cause, kind error }

func (m *marked) Error() string { return m.cause.Error() }

func (m *marked) Unwrap() []error { return []error{m.cause, m.kind} }

// OfPolicy makes an error match ErrPolicy, and keeps its message. It returns nil for nil.
func OfPolicy(err error) error {
	if err == nil {
		return nil
	}
	return &marked{err, ErrPolicy}
}

// VerdictOn is the error for a report's findings, or nil.
func VerdictOn(r report.Report, isStrict bool) error {
	switch {
	case slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return lookups.IsRegistryFailure(f.Check) }):
		return ErrRegistry
	case r.Failed(isStrict):
		return ErrFindings
	}
	return nil
}

// markingErrors makes a client's errors match ErrRegistry, or ErrPolicy where a retry cannot help.
func markingErrors(connect lookup.Connect) lookup.Connect {
	if connect == nil {
		return nil
	}
	return func(hosts []lookup.Host) (lookup.Registry, error) {
		registry, err := connect(hosts)
		return markingRegistry{registry}, OfPolicy(err)
	}
}

type markingRegistry struct{ lookup.Registry }

func (m markingRegistry) Answer(ctx context.Context, requests []lookup.Request) ([]lookup.Answer, error) {
	answers, err := m.Registry.Answer(ctx, requests)
	if err == nil || errors.Is(err, lookup.ErrSetup) {
		return answers, OfPolicy(err)
	}
	return answers, &marked{err, ErrRegistry}
}
