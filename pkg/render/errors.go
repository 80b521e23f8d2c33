package render

import "errors"

var (
	// ErrFindings is the error when the report holds a finding that fails the run.
	ErrFindings = errors.New("the manifests fail the policy")
	// ErrRegistry is the error, in place of ErrFindings, when a registry or a chart repository gave no answer.
	// A retry may help.
	ErrRegistry = errors.New("a registry gave no answer")
	// ErrPolicy matches an error in a policy, the lock file or the options. Its message has the place.
	ErrPolicy = errors.New("the policy is wrong")
)

var errOffline = mark(errors.New("this must ask the registries, which --offline forbids"), ErrPolicy)

// marked is an error that also matches its kind.
type marked struct{ cause, kind error }

func mark(cause, kind error) error {
	if cause == nil {
		return nil
	}
	return &marked{cause, kind}
}

func (m *marked) Error() string { return m.cause.Error() }

func (m *marked) Unwrap() []error { return []error{m.cause, m.kind} }
