package release

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/pinfloat/pinfloat/internal/build"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/source"
)

// Renderer is the builder at work on one release. It collects the caveats of each build.
type Renderer struct {
	Builder build.Builder
	// Cluster is for a release that does not describe its own.
	Cluster helm.Cluster
	// NamesPaths makes Helm's comments name the real files of a chart in the checkout, for findings.
	NamesPaths bool
	// Caveats are sentences that say why the host may deploy something else.
	Caveats []string
}

// AddCaveats adds the sentences that are not empty, and not in Caveats already.
func (r *Renderer) AddCaveats(sentences ...string) {
	for _, sentence := range sentences {
		if sentence != "" && !slices.Contains(r.Caveats, sentence) {
			r.Caveats = append(r.Caveats, sentence)
		}
	}
}

// Fetch returns the folder of a chart from a repository.
func (r *Renderer) Fetch(ctx context.Context, remote helm.Remote) (source.Folder, error) {
	fetched, err := r.Builder.Fetch(ctx, remote)
	if err == nil {
		r.AddCaveats(fetched.Caveat)
	}
	return fetched.Folder, err
}

// Template renders a chart.
func (r *Renderer) Template(ctx context.Context, template helm.Template) ([]byte, error) {
	output, err := r.Builder.Template(ctx, template)
	r.AddCaveats(output.Caveats...)
	if path := template.Chart.Path("."); r.NamesPaths && template.Archive == "" && !filepath.IsAbs(path) {
		return helm.WithPaths(output.Manifests, path), err
	}
	return output.Manifests, err
}

// Kustomize builds a kustomization.
func (r *Renderer) Kustomize(ctx context.Context, build kustomize.Build) ([]byte, error) {
	output, err := r.Builder.Kustomize(ctx, build)
	r.AddCaveats(output.Caveats...)
	return output.Manifests, err
}
