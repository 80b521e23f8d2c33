package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/krm"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// start returns a run that has its policies and its lock files, and has yet to apply them.
func (o Options) start(manifests *Manifests, purpose pipeline.Purpose, keep pipeline.Details) (*run.Run, error) {
	settings, err := o.settings(manifests)
	if err != nil {
		return nil, err
	}
	settings.Purpose = purpose
	settings.Keep |= keep
	if purpose >= pipeline.ToPreview {
		settings.Base = manifests.base
	}
	return manifests.start(settings)
}

func (m *Manifests) start(settings run.Settings) (*run.Run, error) {
	r, err := run.New(settings)
	if err != nil {
		return nil, err
	}
	parts := []run.Part{{Inputs: m.reader.Inputs}}
	switch {
	case settings.Purpose == pipeline.ToFilter:
	case m.rendered == nil:
		parts[0].Releases = gitops.Unrendered(gitops.Kinds)
	default:
		parts = slices.Clone(m.rendered)
	}
	parts[0].Namespace = settings.Namespace
	r.Take(parts...)
	return r, nil
}

// settings loads the policy.
func (o Options) settings(manifests *Manifests) (settings run.Settings, err error) {
	if err := o.Host.check(); err != nil {
		return settings, run.OfPolicy(err)
	}
	layers, err := readLayers(o.Layers, manifests.layers)
	if err != nil {
		return settings, err
	}
	config, isResourceList, err := o.functionConfig(manifests)
	if err == nil {
		settings.Policy, err = o.Policy.with(layers, config.Layer)
	}
	if err != nil {
		return settings, run.OfPolicy(err)
	}
	settings.LockFile = cmp.Or(o.LockFile, lock.PathFor(settings.Policy, o.FallbackLockFile))
	settings.Namespace = o.Namespace
	settings.Host = pipeline.Host(o.Host)
	settings.Empty = pipeline.Empty(o.Empty)
	settings.IsStrict = o.Strict
	settings.Connect, settings.Timeout = o.Connect, o.Timeout
	settings.Unread = config.Unread
	if o.UnderGitOps {
		settings.Within |= pipeline.GitOps
	}
	if o.AsFunction || isResourceList {
		settings.Within |= pipeline.Kustomize
	}
	if !o.SkipChanges {
		settings.Keep = pipeline.Changes
	}
	return settings, nil
}

func (o Options) functionConfig(manifests *Manifests) (config krm.Config, isResourceList bool, err error) {
	var node *yamledit.Node
	if !o.PlainLists {
		isResourceList, node = krm.Detect(manifests.reader.Inputs)
	}
	switch {
	case isResourceList:
		config, err = krm.ReadConfig(manifests.reader.Inputs[0].Name, node)
	case o.FunctionConfig != nil:
		if node, err = yamledit.ParseFile(o.FunctionConfig); err != nil {
			return config, false, fmt.Errorf("functionConfig: %w", err)
		}
		config, err = krm.ReadConfig("functionConfig", node)
	}
	return config, isResourceList, err
}

// with returns the policy under more layers. last is that of a functionConfig, or nil.
func (p Policy) with(layers []policy.Layer, last *policy.Layer) (*policy.Policy, error) {
	if len(layers) == 0 && last == nil {
		return &p.loaded, nil
	}
	layers = slices.Concat(p.loaded.Layers, layers)
	if last != nil {
		// A functionConfig may name the file that applies by default.
		isLast := func(l policy.Layer) bool {
			return l.IsFile && !l.IsEnforced && last.IsFile && filepath.Clean(l.Name) == filepath.Clean(last.Name)
		}
		layers = append(slices.DeleteFunc(layers, isLast), *last)
	}
	return policy.Build(layers...)
}
