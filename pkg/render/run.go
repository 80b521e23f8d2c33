package render

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pinfloat/pinfloat/internal/audit"
	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/images"
	"github.com/pinfloat/pinfloat/internal/krm"
	"github.com/pinfloat/pinfloat/internal/lock"
	"github.com/pinfloat/pinfloat/internal/pipeline"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/resolve"
	"github.com/pinfloat/pinfloat/internal/source"
	"github.com/pinfloat/pinfloat/internal/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// run is one call's pass over the manifests.
type run struct {
	*pipeline.Result
	inputs         []source.Input
	isResourceList bool
	isStrict       bool
	policy         *policy.Policy
	lockFile       string
	locked         lock.Entries
	resolver       *resolve.Resolver
}

// start loads the policy and the lock file, and applies them. work holds what is particular to the call.
func start(ctx context.Context, manifests *Manifests, options Options, work pipeline.Options) (*run, error) {
	r := &run{inputs: manifests.reader.Inputs, isStrict: options.Strict}
	if err := r.loadPolicy(options); err != nil {
		return nil, mark(err, ErrPolicy)
	}
	if err := r.loadLock(options); err != nil {
		return nil, mark(err, ErrPolicy)
	}
	r.resolver = &resolve.Resolver{Connect: options.connect(), Hosts: r.policy.Hosts(), Timeout: options.Timeout}

	work.Policy = r.policy
	work.Namespace = options.Namespace
	work.UnderGitOps = options.UnderGitOps
	work.Resolver = r.resolver
	work.NeedObjects = options.Empty == RefuseEmpty || work.NeedObjects && options.Empty != AllowEmpty
	work.KeepChanges = work.KeepChanges || !options.SkipChanges
	work.Lock.Entries = r.locked
	work.Lock.Advice = "and no lock file is given"
	if r.lockFile != "" {
		work.Lock.Advice = lock.Advice(r.lockFile, r.policy.Files(), options.Namespace)
	}
	var err error
	r.Result, err = pipeline.Run(ctx, r.inputs, work)
	return r, err
}

func (r *run) loadPolicy(options Options) error {
	layers, err := readLayers(options.Layers)
	if err != nil {
		return err
	}
	var config *yamledit.Node
	if !options.PlainLists {
		r.isResourceList, config = krm.Detect(r.inputs)
	}
	if config != nil {
		layer, err := policy.LayerAt(r.inputs[0].Name, config)
		if err != nil {
			return err
		}
		layers = append(layers, layer)
	}
	r.policy = &options.Policy.loaded
	if len(layers) > 0 {
		r.policy, err = policy.Build(slices.Concat(r.policy.Layers, layers)...)
	}
	return err
}

func (r *run) loadLock(options Options) (err error) {
	files := r.policy.Files()
	if options.LockFile == "" && files == nil {
		return nil
	}
	r.lockFile = cmp.Or(options.LockFile, lock.DefaultPath(files))
	r.locked, err = lock.Read(r.lockFile)
	return err
}

// verdict is the error for the findings so far.
func (r *run) verdict() error {
	switch {
	case slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return checkid.IsRegistrySilence(f.Check) }):
		return ErrRegistry
	case r.Failed(r.isStrict):
		return ErrFindings
	}
	return nil
}

// audit adds what the registries say of some images to the findings.
func (r *run) audit(ctx context.Context, some []images.Final) error {
	if len(some) > 0 && r.resolver.Connect == nil {
		return mark(errors.New("this must ask the registries, which --offline forbids"), ErrPolicy)
	}
	findings, err := audit.Images(ctx, r.resolver, r.policy, some)
	r.Add(findings...)
	return err
}
