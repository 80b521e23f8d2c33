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
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// run is one call's pass over the manifests.
type run struct {
	*pipeline.Result
	inputs         []source.Input
	isResourceList bool
	isStrict       bool
	policy         *policy.Policy
	config         krm.Config
	lockFile       string
	locked         lock.Entries
	resolver       *lookups.Resolver
}

// prepare loads the policy and the lock file.
func prepare(manifests *Manifests, options Options) (*run, error) {
	r := &run{inputs: manifests.reader.Inputs, isStrict: options.Strict}
	if err := options.Host.check(); err != nil {
		return nil, mark(err, ErrPolicy)
	}
	if err := r.loadPolicy(options); err != nil {
		return nil, mark(err, ErrPolicy)
	}
	if err := r.loadLock(options); err != nil {
		return nil, mark(err, ErrPolicy)
	}
	r.resolver = &lookups.Resolver{Connect: options.connect(), Hosts: r.policy.Hosts(), Timeout: options.Timeout}
	return r, nil
}

// start prepares a run, and applies the policy with the lock file.
// With isListing it asks no registry, and the file may lack entries.
func start(
	ctx context.Context, manifests *Manifests, options Options, work pipeline.Options, isListing bool,
) (*run, error) {
	r, err := prepare(manifests, options)
	switch {
	case err != nil:
		return nil, err
	case isListing:
		work.Builds = builds.ForListing(r.locked)
	// Without a file, the zero value of Builds says that none is given.
	case r.lockFile != "":
		work.Builds = builds.ForRender(r.locked, lock.Advice(r.lockFile, r.policy, options.Namespace))
	}
	return r, r.apply(ctx, options, work)
}

// startTrusted starts a call that trusts the lock file, and checks the signatures of live digests only.
func startTrusted(ctx context.Context, manifests *Manifests, options Options, work pipeline.Options) (*run, error) {
	r, err := start(ctx, manifests, options, work, false)
	if err != nil {
		return nil, err
	}
	return r, r.audit(ctx, audit.ForRender(r.Images.Final))
}

// apply sets the run's result. work holds what is particular to the call.
func (r *run) apply(ctx context.Context, options Options, work pipeline.Options) (err error) {
	work.Policy = r.policy
	work.Namespace = options.Namespace
	work.UnderGitOps = options.isUnderGitOps()
	work.Replaces = options.replaces()
	work.AsFunction = options.AsFunction || r.isResourceList
	work.MayLackHooks = (options.Host == "" || options.Host == Helm3) && !work.LeavesHooks && !work.UnderGitOps &&
		!work.AsFunction
	work.Resolver = r.resolver
	work.NeedObjects = options.Empty == RefuseEmpty || work.NeedObjects && options.Empty != AllowEmpty
	work.KeepChanges = work.KeepChanges || !options.SkipChanges
	work.KeepImages = work.KeepImages || r.policy.ChecksSignaturesLive()
	r.Result, err = pipeline.Run(ctx, r.inputs, work)
	if err == nil {
		r.addUnread()
	}
	return err
}

func (r *run) loadPolicy(options Options) error {
	layers, err := readLayers(options.Layers)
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
		r.locked, err = lock.Read(r.lockFile)
	}
	return err
}

// verdict is the error for the findings so far.
func (r *run) verdict() error { return verdictOn(r.Report, r.isStrict) }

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
	findings, err := audit.Images(ctx, r.resolver, r.policy, some)
	r.Add(findings...)
	return err
}
