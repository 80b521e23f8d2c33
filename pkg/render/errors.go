package render

import "github.com/pinfloat/pinfloat/internal/engine/run"

var (
	// ErrFindings is the error when the report holds a finding that fails the run.
	ErrFindings = run.ErrFindings
	// ErrRegistry is the error, in place of ErrFindings, when a registry or a chart repository gave no answer.
	// A retry may help.
	ErrRegistry = run.ErrRegistry
	// ErrPolicy matches an error in a policy, the lock file or the options. Its message has the place.
	ErrPolicy = run.ErrPolicy
)
