// Package run takes some manifests and their releases through the pipeline, each under its policy and
// lock file. It has the steps that the commands share, and the run that locks.
package run

import (
	"context"
	"time"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/engine/audit"
	"github.com/pinfloat/pinfloat/internal/engine/baseline"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Settings say how to run.
type Settings struct {
	// Options are those of the input. A release has a host and a namespace of its own, and maybe a policy.
	pipeline.Options
	IsStrict bool
	// Connect is nil for a run that is offline. Timeout bounds all its look-ups.
	Connect lookup.Connect
	Timeout time.Duration
	// Unread are the findings about a functionConfig.
	Unread []report.Finding
	// MergeBase returns a lock file as it was before its merge conflict. If it is nil, a conflict is an error.
	MergeBase func(path string) []byte
	// Base may be nil.
	Base *Base
}

// Run is one command's work. Its Result is that of the last time it applied the policy.
type Run struct {
	*pipeline.Result
	Settings
	// Compared is set once a run with a Base has applied the policy.
	Compared *baseline.Comparison

	parts []pipeline.Part
	// owners holds the release of each part.
	owners []string
	locks  *lockFiles
}

// New reads the lock file of the input.
func New(settings Settings) (*Run, error) {
	r := &Run{Settings: settings, locks: newLockFiles(settings.MergeBase)}
	r.Resolver = &lookups.Resolver{Connect: markingErrors(r.Connect), Hosts: r.Policy.Hosts(), Timeout: r.Timeout}
	if r.LockFile == "" {
		return r, nil
	}
	_, err := r.locks.open(r.LockFile)
	return r, OfPolicy(err)
}

// Entries returns those of the input's lock file.
func (r *Run) Entries() lock.Entries { return r.locks.entries[r.LockFile] }

// Apply applies the policy with the builds in the lock files, and fails an image whose entry is missing.
// It does the same to the base.
func (r *Run) Apply(ctx context.Context) error {
	err := r.apply(ctx, func(lockFile string) builds.Sources {
		if lockFile == "" {
			return builds.Sources{}
		}
		command := lock.Command(r.LockFile, r.Policy, r.Namespace)
		return builds.ForRender(r.locks.entries[lockFile], lock.Advice(lockFile, command))
	})
	if err != nil || r.Base == nil {
		return err
	}
	return r.applyBase(ctx)
}

// ApplyTrusted is Apply for a command that trusts the lock file. It checks the signatures of live digests only.
func (r *Run) ApplyTrusted(ctx context.Context) error {
	if err := r.Apply(ctx); err != nil {
		return err
	}
	return r.Audit(ctx, r.Differing(audit.ForRender(r.Images.Final)))
}

// List is Apply for a list of images. It asks no registry, and lets a lock file lack entries.
func (r *Run) List(ctx context.Context) error {
	return r.apply(ctx, func(lockFile string) builds.Sources { return builds.ForListing(r.locks.entries[lockFile]) })
}

// apply sets the run's result. sourcesOf gives the builds for the parts that share a lock file.
func (r *Run) apply(ctx context.Context, sourcesOf func(lockFile string) builds.Sources) (err error) {
	sources := map[string]builds.Sources{}
	for i := range r.parts {
		part := &r.parts[i]
		if _, isMade := sources[part.LockFile]; !isMade {
			sources[part.LockFile] = sourcesOf(part.LockFile)
		}
		part.Builds = sources[part.LockFile]
	}
	if r.Result, err = pipeline.RunParts(ctx, r.parts); err != nil {
		return err
	}
	for _, finding := range r.Unread {
		if finding.Severity = r.Policy.Severity(finding.Check); finding.Severity != checkid.Off {
			r.Add(finding)
		}
	}
	return nil
}

// Differing returns those of some images that the base lacks, or all in a run without one.
func (r *Run) Differing(some []images.Final) []images.Final {
	if r.Compared == nil || some == nil {
		return some
	}
	return r.Compared.Differing(some)
}

// Audit adds what the registries say of some images to the findings.
func (r *Run) Audit(ctx context.Context, some []images.Final) error {
	if len(some) > 0 && r.Connect == nil {
		return errOffline
	}
	findings, err := audit.Images(ctx, r.Resolver, some)
	r.Add(findings...)
	return err
}

// Verdict is the error for the findings so far, or nil.
func (r *Run) Verdict() error {
	if r.LacksAnswer {
		return ErrRegistry
	}
	return VerdictOn(r.Report, r.IsStrict)
}
