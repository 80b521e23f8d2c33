package render

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/host/gitops"
	"github.com/pinfloat/pinfloat/internal/host/helm"
	"github.com/pinfloat/pinfloat/internal/host/release"
)

// ReleaseOptions says how to render releases. Its zero value suits a program that runs in a checkout.
type ReleaseOptions struct {
	// Checkout is a folder of the Git working tree that stands for its remotes. The default is the working folder.
	Checkout string
	// Cache is the folder that keeps fetched charts. The default is pinfloat/charts in the user's cache folder.
	Cache string
	// Offline takes charts only from the cache.
	Offline bool
	// KubeVersion and APIVersions describe the cluster, for the releases that do not. The defaults are Helm's.
	KubeVersion string
	APIVersions []string
	// KustomizeOptions are those that Argo CD gives kustomize build.
	KustomizeOptions []string
	// Progress is called as releases are found and rendered, by one goroutine at a time. It may be nil.
	Progress func(done, total int)
}

// WithReleases returns the manifests together with what their Argo CD Applications and Flux HelmReleases
// deploy. It runs helm, kustomize and git. Check, Verify, Diff, DiffLocks, Images, Pairs, StarterFor and Lock
// then cover each release, or report why it is not rendered. The other calls still see only the manifests.
//
// Of options it reads the namespace, the policy's registries, the timeout, which bounds each fetch,
// and Connect, to list the tags of OCI charts. Calls on the result do not read those policy files again.
func WithReleases(ctx context.Context, manifests *Manifests, options Options, how ReleaseOptions) (*Manifests, error) {
	r, err := newRun(manifests, options)
	if err != nil {
		return nil, err
	}
	whole := &Manifests{reader: manifests.reader, layers: r.policy.Layers}
	whole.reader.Inputs = slices.Clone(whole.reader.Inputs)
	input := gitops.Part{Inputs: whole.reader.Inputs, Namespace: options.Namespace}
	// Most input has no release, and then needs no cache and no temporary folder.
	if !input.HasReleases() {
		return whole, nil
	}
	tools, err := how.tools(ctx, r.policy, options)
	if err != nil {
		return nil, err
	}
	defer tools.Close()
	if whole.rendered, err = gitops.Render(ctx, input, tools, gitops.Options{Progress: how.Progress}); err != nil {
		return nil, err
	}
	return whole, nil
}

func (o ReleaseOptions) tools(ctx context.Context, p *policy.Policy, options Options) (*release.Tools, error) {
	cache, err := o.cacheFolder()
	if err != nil {
		return nil, err
	}
	return release.NewTools(ctx, release.Settings{
		Checkout: cmp.Or(o.Checkout, "."), Cache: cache, Offline: o.Offline, Timeout: options.Timeout,
		Hosts:            p.Hosts(),
		Connect:          options.connect(),
		Cluster:          helm.Cluster{KubeVersion: o.KubeVersion, APIVersions: o.APIVersions},
		KustomizeOptions: o.KustomizeOptions,
	})
}

func (o ReleaseOptions) cacheFolder() (string, error) {
	if o.Cache != "" {
		return filepath.Abs(o.Cache)
	}
	// A user without a home, as in many containers, keeps no chart past the run.
	folder, _ := helm.DefaultCacheFolder()
	return folder, nil
}

// withoutPlugins returns the manifests as if no app had a policy of its own.
func (m *Manifests) withoutPlugins() *Manifests {
	plain := &Manifests{reader: m.reader, layers: m.layers}
	for _, part := range m.rendered {
		copied := *part
		copied.Plugin = nil
		plain.rendered = append(plain.rendered, &copied)
	}
	return plain
}
