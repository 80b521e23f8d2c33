// Package release has what rendering an Application and a HelmRelease share. It writes nothing into the checkout.
package release

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/pinfloat/pinfloat/internal/host/checkout"
	"github.com/pinfloat/pinfloat/internal/host/helm"
	"github.com/pinfloat/pinfloat/internal/host/kustomize"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Settings hold for all releases of a run.
type Settings struct {
	// Checkout is a folder in the Git working tree, and Cache the one for charts, or "" for a temporary one.
	Checkout, Cache string
	Offline         bool
	Timeout         time.Duration
	Hosts           []lookup.Host
	// Connect gives the client that lists the tags of OCI charts. It may be nil.
	Connect lookup.Connect
	// Cluster is for the releases that do not describe theirs.
	Cluster helm.Cluster
	// KustomizeOptions are those that Argo CD gives kustomize build.
	KustomizeOptions []string
}

// Tools serve one run. They are safe for concurrent use.
type Tools struct {
	Settings
	scratch    string
	charts     *helm.Cache
	repository func() (*checkout.Repository, error)
}

// NewTools makes a temporary folder, which Close removes.
func NewTools(ctx context.Context, settings Settings) (*Tools, error) {
	scratch, err := os.MkdirTemp("", "pinfloat-")
	if err != nil {
		return nil, err
	}
	return &Tools{
		Settings: settings,
		scratch:  scratch,
		charts: &helm.Cache{
			Folder:  cmp.Or(settings.Cache, filepath.Join(scratch, "charts")),
			Scratch: scratch, Offline: settings.Offline, Timeout: settings.Timeout,
			Hosts: settings.Hosts, Registry: &lookups.Resolver{Connect: settings.Connect, Hosts: settings.Hosts},
		},
		repository: sync.OnceValues(func() (*checkout.Repository, error) {
			return checkout.Find(ctx, settings.Checkout)
		}),
	}, nil
}

// Close removes what the run no longer needs.
func (t *Tools) Close() error { return os.RemoveAll(t.scratch) }

// Renderer is the work on one release.
type Renderer struct {
	*Tools
	// Doubts are sentences that say why the host may deploy something else.
	Doubts []string
}

// Doubt adds the sentences that are not empty, and not in Doubts already.
func (r *Renderer) Doubt(sentences ...string) {
	for _, sentence := range sentences {
		if sentence != "" && !slices.Contains(r.Doubts, sentence) {
			r.Doubts = append(r.Doubts, sentence)
		}
	}
}

// Git returns the root of the working tree and its commit, if url is this checkout's.
func (r *Renderer) Git(url string) (root checkout.Folder, commit string, err error) {
	repository, err := r.repository()
	if err != nil {
		return checkout.Folder{}, "", err
	}
	root, err = repository.At(url)
	return root, repository.Commit, err
}

// Fetch returns the folder of a chart from a repository.
func (r *Renderer) Fetch(ctx context.Context, remote helm.Remote) (checkout.Folder, error) {
	fetched, err := r.charts.Fetch(ctx, remote)
	if err == nil {
		r.Doubt(fetched.Doubt)
	}
	return fetched.Folder, err
}

// Template renders a chart, with the dependencies that it lacks.
func (r *Renderer) Template(ctx context.Context, template helm.Template) ([]byte, error) {
	return r.TemplateWithDefaults(ctx, template, nil)
}

// TemplateWithDefaults is Template with defaults in place of the chart's values.yaml, unless they are nil.
func (r *Renderer) TemplateWithDefaults(ctx context.Context, template helm.Template, defaults []byte) ([]byte, error) {
	// Helm would otherwise take the namespace of the user's current context.
	if template.Namespace == "" {
		template.Namespace = "default"
	}
	if template.Archive != "" {
		return template.Run(ctx)
	}
	path := template.Chart.Path(".")
	completed, err := r.charts.Complete(ctx, template.Chart)
	if err != nil {
		return nil, err
	}
	r.Doubt(completed.Doubts...)
	template.Chart = completed.Folder
	if defaults != nil {
		if template.Chart, err = r.charts.Copy(template.Chart); err != nil {
			return nil, err
		}
		defer os.RemoveAll(template.Chart.Dir())
		if err := os.WriteFile(template.Chart.Path(helm.ValuesFile), defaults, 0o600); err != nil {
			return nil, err
		}
	}
	manifests, err := template.Run(ctx)
	// A chart in the checkout has real files that findings can name.
	if err == nil && !filepath.IsAbs(path) {
		manifests = helm.WithPaths(manifests, path)
	}
	return manifests, err
}

// Build renders a kustomization that stays inside the repository.
func (r *Renderer) Build(ctx context.Context, build kustomize.Build) ([]byte, error) {
	walk := kustomize.Walk{Offline: r.Offline}
	if err := walk.Confine(build.Folder, build.Components...); err != nil {
		return nil, err
	}
	return build.RunAside(ctx, r.scratch)
}

// Transform passes manifests through kustomize.
func (t *Tools) Transform(ctx context.Context, how kustomize.Transformation, manifests []byte) ([]byte, error) {
	return how.Apply(ctx, t.scratch, manifests)
}

// TemporaryFolder makes one that Close removes.
func (t *Tools) TemporaryFolder() (string, error) { return os.MkdirTemp(t.scratch, "") }
