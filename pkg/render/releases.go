package render

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/pinfloat/pinfloat/internal/build"
	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/gitops"
)

// ReleaseOptions says how to render releases. Its zero value suits a program that runs in a checkout.
type ReleaseOptions struct {
	// Checkout is a folder of the Git working tree that stands for its remotes. The default is the working folder.
	Checkout string
	// Cache is the folder that keeps fetched charts. The default is pinfloat/charts in the user's cache folder.
	Cache string
	// Offline takes charts only from the cache.
	Offline bool
	// IdleTimeout takes the place of the options' Timeout for fetching, unless it is zero.
	// A repository then fails only when nothing has arrived from it for that long.
	IdleTimeout time.Duration
	// KubeVersion and APIVersions describe the cluster, for the releases that do not. The defaults are Helm's.
	KubeVersion string
	APIVersions []string
	// KustomizeOptions are flags of kustomize build, such as those that Argo CD gives it.
	KustomizeOptions []string
	// Progress is called as releases are found and rendered, by one goroutine at a time. It may be nil.
	Progress func(done, total int)
}

// WithReleases returns the manifests together with what their Argo CD Applications and Flux HelmReleases
// deploy. It runs helm and git. Check, Verify, Diff, DiffLocks, Images, Pairs, StarterFor and Lock
// then cover each release, or report why it is not rendered. The other calls still see only the manifests.
//
// It fetches the charts that they name, unless it is told to stay offline. Of options it reads the namespace, the
// policy, and the timeout, which bounds all fetching together. Calls on the result do not read that policy again.
func WithReleases(ctx context.Context, manifests *Manifests, options Options, how ReleaseOptions) (*Manifests, error) {
	settings, err := options.settings(manifests)
	if err != nil {
		return nil, err
	}
	builder, err := how.builder(settings.Policy, options)
	if err != nil {
		return nil, err
	}
	defer builder.Helm.Close()
	whole := &Manifests{reader: manifests.reader, layers: settings.Policy.Layers}
	whole.reader.Inputs = slices.Clone(whole.reader.Inputs)
	walk := gitops.Walk{Builder: builder, Kinds: gitops.Kinds, Cluster: how.cluster(), Progress: how.Progress}
	walk.Policy = settings.Policy
	results, err := walk.Render(ctx, whole.reader.Inputs, options.Namespace)
	if err != nil {
		return nil, err
	}
	whole.rendered = gitops.Parts(results)
	return whole, nil
}

func (o ReleaseOptions) cluster() helm.Cluster {
	return helm.Cluster{KubeVersion: o.KubeVersion, APIVersions: o.APIVersions}
}

// builder returns one whose Helm must be closed.
func (o ReleaseOptions) builder(p *policy.Policy, options Options) (_ *build.Local, err error) {
	if o.Cache != "" {
		o.Cache, err = filepath.Abs(o.Cache)
	}
	charts := helm.NewClient(&fetch.Client{
		Cache: o.Cache, Offline: o.Offline, Timeout: options.Timeout, IdleTimeout: o.IdleTimeout, Hosts: p.Hosts(),
	})
	return &build.Local{WorkingTree: cmp.Or(o.Checkout, "."), Helm: charts, KustomizeOptions: o.KustomizeOptions}, err
}
