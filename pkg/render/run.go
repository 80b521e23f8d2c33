package render

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/audit"
	"github.com/pinfloat/pinfloat/internal/engine/krm"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/host/gitops"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// run is one call's pass over the manifests.
type run struct {
	*pipeline.Result
	// inputs, policy and lockFile are those of the first part, which is the input itself.
	inputs         []source.Input
	policy         *policy.Policy
	lockFile       string
	parts          []*part
	hasReleases    bool
	isResourceList bool
	isStrict       bool
	config         krm.Config
	locks          lockFiles
	resolver       *lookups.Resolver
}

// call is what is particular to one call.
type call struct {
	pipeline.Options
	// judgesWhatRuns takes the releases that do not pass through pinfloat as they are written.
	judgesWhatRuns bool
	// isListing asks no registry, and lets a lock file lack entries.
	isListing bool
}

// reviewing adds what all calls share that review manifests, and do not write them.
func (c call) reviewing(options Options) call {
	c.ChecksReleases = true
	c.LeavesHooks = options.leavesHooks()
	return c
}

// newRun loads the run's own policy.
func newRun(manifests *Manifests, options Options) (*run, error) {
	r := &run{inputs: manifests.reader.Inputs, isStrict: options.Strict}
	if err := options.Host.check(); err != nil {
		return nil, mark(err, ErrPolicy)
	}
	if err := r.loadPolicy(options, manifests.layers); err != nil {
		return nil, mark(err, ErrPolicy)
	}
	return r, nil
}

// loading is what a call wants of prepare.
type loading struct {
	takesReleases bool
	// mend solves a lock file's merge conflict. If it is nil, that is an error.
	mend func(path string) (lock.Mended, error)
}

// prepare loads the policies and the lock files.
func prepare(manifests *Manifests, options Options, how loading) (*run, error) {
	r, err := newRun(manifests, options)
	if err != nil {
		return nil, err
	}
	r.locks.mend = how.mend
	if err := r.loadLock(options); err != nil {
		return nil, mark(err, ErrPolicy)
	}
	r.resolver = &lookups.Resolver{Connect: options.connect(), Hosts: r.policy.Hosts(), Timeout: options.Timeout}
	input := gitops.Part{Inputs: r.inputs, Namespace: options.Namespace}
	r.parts = []*part{{Part: input, policy: r.policy, lockFile: r.lockFile}}
	if how.takesReleases && manifests.rendered != nil {
		r.addReleases(manifests.rendered)
	}
	return r, nil
}

// start prepares a run, and applies the policy with the lock file.
func start(ctx context.Context, manifests *Manifests, options Options, c call) (*run, error) {
	r, err := prepare(manifests, options, loading{takesReleases: c.ChecksReleases})
	if err != nil {
		return nil, err
	}
	return r, r.applyLocked(ctx, options, c)
}

// applyLocked takes the builds from the lock files.
func (r *run) applyLocked(ctx context.Context, options Options, c call) error {
	return r.apply(ctx, options, c, func(lockFile string) builds.Sources {
		switch {
		case c.isListing:
			return builds.ForListing(r.locks.entries[lockFile])
		case lockFile == "":
			return builds.Sources{}
		}
		command := lock.Command(r.lockFile, r.policy, options.Namespace)
		return builds.ForRender(r.locks.entries[lockFile], lock.Advice(lockFile, command))
	})
}

// startTrusted starts a call that trusts the lock file, and checks the signatures of live digests only.
func startTrusted(ctx context.Context, manifests *Manifests, options Options, c call) (*run, error) {
	r, err := start(ctx, manifests, options, c)
	if err != nil {
		return nil, err
	}
	return r, r.audit(ctx, audit.ForRender(r.Images.Final))
}

// apply sets the run's result. sourcesOf gives the builds for the parts that share a lock file.
func (r *run) apply(
	ctx context.Context, options Options, c call, sourcesOf func(lockFile string) builds.Sources,
) (err error) {
	options.AsFunction = options.AsFunction || r.isResourceList
	sources := map[string]builds.Sources{}
	parts := make([]pipeline.Part, len(r.parts))
	for i, p := range r.parts {
		if _, isMade := sources[p.lockFile]; !isMade {
			sources[p.lockFile] = sourcesOf(p.lockFile)
		}
		parts[i] = pipeline.Part{Inputs: p.Inputs, Options: p.work(options, c)}
		parts[i].Builds = sources[p.lockFile]
		parts[i].Resolver = r.resolver
	}
	r.Result, err = pipeline.RunParts(ctx, parts)
	if err == nil {
		r.addUnread()
	}
	return err
}

func (r *run) loadPolicy(options Options, known []policy.Layer) error {
	layers, err := readLayers(options.Layers, known)
	if err != nil {
		return err
	}
	if err := r.readConfig(options); err != nil {
		return err
	}
	r.policy = &options.Policy.loaded
	if len(layers) == 0 && r.config.Layer == nil {
		return nil
	}
	layers = slices.Concat(r.policy.Layers, layers)
	if last := r.config.Layer; last != nil {
		// A functionConfig may name the file that applies by default.
		isLast := func(l policy.Layer) bool {
			return l.IsFile && !l.IsEnforced && last.IsFile && filepath.Clean(l.Name) == filepath.Clean(last.Name)
		}
		layers = append(slices.DeleteFunc(layers, isLast), *last)
	}
	r.policy, err = policy.Build(layers...)
	return err
}

func (r *run) readConfig(options Options) (err error) {
	var config *yamledit.Node
	if !options.PlainLists {
		r.isResourceList, config = krm.Detect(r.inputs)
	}
	switch {
	case r.isResourceList:
		r.config, err = krm.ReadConfig(r.inputs[0].Name, config)
	case options.FunctionConfig != nil:
		config, err = yamledit.ParseFile(options.FunctionConfig)
		if err != nil {
			return fmt.Errorf("functionConfig: %w", err)
		}
		r.config, err = krm.ReadConfig("functionConfig", config)
	}
	return err
}

func (r *run) addUnread() {
	for _, finding := range r.config.Unread {
		finding.Severity = r.policy.Severity(finding.Check)
		if finding.Severity != checkid.Off {
			r.Add(finding)
		}
	}
}

func (r *run) loadLock(options Options) (err error) {
	r.lockFile = cmp.Or(options.LockFile, lock.PathFor(r.policy, options.FallbackLockFile))
	if r.lockFile != "" {
		_, err = r.locks.open(r.lockFile)
	}
	return err
}

// verdict is the error for the findings so far.
func (r *run) verdict() error {
	if r.LacksAnswer {
		return ErrRegistry
	}
	return verdictOn(r.Report, r.isStrict)
}

func verdictOn(r report.Report, isStrict bool) error {
	switch {
	case slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return lookups.IsRegistryFailure(f.Check) }):
		return ErrRegistry
	case r.Failed(isStrict):
		return ErrFindings
	}
	return nil
}

// audit adds what the registries say of some images to the findings.
func (r *run) audit(ctx context.Context, some []images.Final) error {
	if len(some) > 0 && r.resolver.Connect == nil {
		return errOffline
	}
	findings, err := audit.Images(ctx, r.resolver, some)
	r.Add(findings...)
	return err
}
