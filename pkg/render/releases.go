package render

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/pinfloat/pinfloat/internal/build"
	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/rendercache"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/gitops"
)

// ReleaseOptions says how to render releases. Its zero value suits a program that runs in a checkout.
type ReleaseOptions struct {
	// Folders are those for which ReadFolder gives a NotPlainError. Each is built, or else searched for its roots.
	Folders []string
	// Checkout is a folder of the Git working tree that stands for its remotes. The default is the first of Folders,
	// or the working folder. TargetBranch is the branch that it will be merged into, if that is known.
	Checkout, TargetBranch string
	// Base is a Git revision, such as origin/main, at which the same files, policy and lock file are read too.
	// Check, Verify and Images then leave out the findings that it has, and Verify asks only about images that differ.
	Base string
	// Cache is the folder that keeps what is fetched. The default is pinfloat/charts in the user's cache folder.
	// What is rendered may hold Secrets, and is kept in its subfolder renders, or by default in pinfloat/renders.
	Cache string
	// Offline takes charts and other repositories only from the cache.
	Offline bool
	// IdleTimeout takes the place of the options' Timeout for fetching, unless it is zero.
	// A repository then fails only when nothing has arrived from it for that long.
	IdleTimeout time.Duration
	// KubeVersion and APIVersions describe the cluster, for the releases that do not. The defaults are Helm's.
	KubeVersion string
	APIVersions []string
	// KustomizeOptions are flags of kustomize build, such as those that Argo CD gives it.
	KustomizeOptions []string
	// SkipsOverlays leaves out the patches that Overlay has written. Lock needs that, since they may be out of date.
	SkipsOverlays bool
	// OutlinesCRDs leaves out the spec of each CustomResourceDefinition that a release renders, unless the policy
	// may read it. That saves most of the time and memory. Later calls must then have the same policy.
	OutlinesCRDs bool
	// Progress is called as releases are found and rendered, by one goroutine at a time. It may be nil.
	Progress func(done, total int)
}

// WithReleases returns the manifests together with what their releases, such as Applications and Flux
// Kustomizations, deploy. It runs helm and git. Check, Verify, Diff, DiffLocks, Images, Pairs, StarterFor and Lock
// then cover each release, or report why it is not rendered. The other calls still see only the manifests.
//
// It fetches the charts that they name, unless it is told to stay offline. Of options it reads the namespace, the
// policy, and the timeout, which bounds all fetching together. Calls on the result do not read that policy again.
func WithReleases(ctx context.Context, manifests *Manifests, options Options, how ReleaseOptions) (*Manifests, error) {
	settings, err := options.settings(manifests)
	if err != nil {
		return nil, err
	}
	builder, err := how.builder(settings.Policy, options, how.renders(), manifests.reader.Folders...)
	if err != nil {
		return nil, err
	}
	defer builder.Close()
	if how.Folders != nil {
		builder.Prepare()
	}
	if how.Base == "" {
		return manifests.withReleases(ctx, builder, settings, how)
	}
	base, err := openBase(ctx, builder, how.Base, manifests.names(how))
	if err != nil {
		return nil, run.OfPolicy(err)
	}
	var rendering sync.WaitGroup
	rendering.Go(func() {
		base.render(ctx, &Manifests{reader: manifests.reader, layers: settings.Policy.Layers}, options, how)
	})
	whole, err := manifests.withReleases(ctx, builder, settings, how)
	if rendering.Wait(); err == nil {
		whole.base = base.Base
	}
	return whole, err
}

func (m *Manifests) withReleases(
	ctx context.Context, builder build.Builder, settings run.Settings, how ReleaseOptions,
) (*Manifests, error) {
	whole := &Manifests{reader: m.reader, layers: settings.Policy.Layers}
	whole.reader.Inputs = slices.Clone(whole.reader.Inputs)
	walk := gitops.Walk{Builder: builder, Kinds: gitops.Kinds, Cluster: how.cluster(), Progress: how.Progress}
	walk.Policy, walk.Folders, walk.OutlinesCRDs = settings.Policy, how.Folders, how.OutlinesCRDs
	results, err := walk.Render(ctx, whole.reader.Inputs, settings.Namespace)
	if err != nil {
		return nil, err
	}
	whole.rendered, whole.Roots = gitops.Parts(results), results[0].Roots
	return whole, nil
}

func (o ReleaseOptions) cluster() helm.Cluster {
	return helm.Cluster{KubeVersion: o.KubeVersion, APIVersions: o.APIVersions}
}

// renders is nil for a user without a cache folder.
func (o ReleaseOptions) renders() *rendercache.Cache {
	if o.Cache != "" {
		return rendercache.Open(filepath.Join(o.Cache, "renders"))
	}
	if folder, err := os.UserCacheDir(); err == nil {
		return rendercache.Open(filepath.Join(folder, "pinfloat", "renders"))
	}
	return nil
}

// builder returns one that must be closed. Outside a checkout, it takes that of a plain folder.
func (o ReleaseOptions) builder(
	p *policy.Policy, options Options, renders *rendercache.Cache, plain ...string,
) (_ *build.Local, err error) {
	if o.Cache != "" {
		o.Cache, err = filepath.Abs(o.Cache)
	}
	folders := slices.Concat(o.Folders, []string{"."}, plain)
	if o.Checkout != "" {
		folders = []string{o.Checkout}
	}
	return build.New(&fetch.Client{
		Cache: o.Cache, Offline: o.Offline, Timeout: options.Timeout, IdleTimeout: o.IdleTimeout, Hosts: p.Hosts(),
	}, build.Options{
		Folders: folders, TargetBranch: o.TargetBranch,
		KustomizeOptions: o.KustomizeOptions, SkipsOverlays: o.SkipsOverlays, Renders: renders,
	}), err
}
