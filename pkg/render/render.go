// Package render is pinfloat as a library: it applies a policy to rendered
// manifests, with the same promises as the command.
package render

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/images"
	"github.com/pinfloat/pinfloat/internal/lock"
	"github.com/pinfloat/pinfloat/internal/pipeline"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Policy is a loaded policy. Its zero value is the default one. It is safe for concurrent use.
type Policy struct{ loaded policy.Policy }

// LoadPolicy reads policy files as layers, first to last.
func LoadPolicy(files ...string) (Policy, error) { return wrap(policy.Load(files)) }

// ParsePolicy reads one policy. name stands in messages.
func ParsePolicy(name string, text []byte) (Policy, error) {
	layer, err := policy.ParseLayer(name, text)
	if err != nil {
		return Policy{}, err
	}
	return wrap(policy.Build(layer))
}

func wrap(loaded *policy.Policy, err error) (Policy, error) {
	if err != nil {
		return Policy{}, err
	}
	return Policy{*loaded}, nil
}

// Resolver answers the rules that say resolve: live.
type Resolver interface {
	// Resolve returns the digest of each normalised repo:tag. It is called at
	// most once a run. A reference that it leaves out is reported as not found.
	Resolve(ctx context.Context, references []string) (map[string]string, error)
}

// Options says how to filter. Its zero value applies the default policy, offline.
type Options struct {
	Policy Policy
	// LockFile is the path of the lock file. The default is beside the first
	// policy file; without either, there is none.
	LockFile string
	// Namespace is that of objects that state none.
	Namespace string
	// UnderGitOps withholds the default TTL from plain Jobs, which Argo CD or Flux would run again.
	UnderGitOps bool
	// Strict makes warnings fail the run.
	Strict   bool
	Resolver Resolver
}

// ErrFindings is Filter's error when the report holds a finding that fails the run.
var ErrFindings = errors.New("the manifests fail the policy")

// Filter returns the manifests with the policy applied. On any error it returns none.
func Filter(ctx context.Context, manifests io.Reader, options Options) ([]byte, report.Report, error) {
	run, err := options.forPipeline()
	if err != nil {
		return nil, report.Report{}, err
	}
	var reader pipeline.Reader
	if err := reader.Read("input", manifests); err != nil {
		return nil, report.Report{}, err
	}
	result, err := pipeline.Run(ctx, reader.Inputs, run)
	if err != nil {
		return nil, report.Report{}, err
	}
	if result.Failed(options.Strict) {
		return nil, result.Report, ErrFindings
	}
	var out bytes.Buffer
	if err := result.Write(&out); err != nil {
		return nil, result.Report, err
	}
	return out.Bytes(), result.Report, nil
}

func (o Options) forPipeline() (run pipeline.Options, err error) {
	run = pipeline.Options{Policy: &o.Policy.loaded, Namespace: o.Namespace, UnderGitOps: o.UnderGitOps, KeepChanges: true}
	run.Digests.LockAdvice = "and no lock file is given"
	if files := run.Policy.Files; o.LockFile != "" || files != nil {
		path := cmp.Or(o.LockFile, lock.DefaultPath(files))
		run.Digests.LockAdvice = lock.Advice(path, files, o.Namespace)
		run.Digests.Locked, err = lock.Read(path)
	}
	if o.Resolver != nil {
		run.Resolver = o.resolve
	}
	return run, err
}

func (o Options) resolve(ctx context.Context, references []string) (map[string]images.Answer, error) {
	digests, err := o.Resolver.Resolve(ctx, slices.Clone(references))
	answers := map[string]images.Answer{}
	for _, reference := range references {
		if answers[reference] = (images.Answer{Digest: digests[reference]}); !imageref.IsDigest(digests[reference]) {
			answers[reference] = images.Answer{Fault: &checkid.Fault{Check: checkid.ImageNotFound, Message: "the resolver gave no valid digest for " + reference}}
		}
	}
	return answers, err
}
