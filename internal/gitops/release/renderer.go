package release

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/pinfloat/pinfloat/internal/build"
	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/config/policy"
)

// Renderer is the builder at work on one release. It collects the caveats of each build.
type Renderer struct {
	Builder build.Builder
	// Cluster is for a release that does not describe its own.
	Cluster helm.Cluster
	// Policy says where objects hold images. It is nil in the sidecar, whose output is deployed, and not judged.
	Policy *policy.Policy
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

// Fetch returns a chart from a repository, or an artifact from a registry.
func (r *Renderer) Fetch(ctx context.Context, remote fetch.Remote) (fetch.Artifact, error) {
	artifact, err := r.Builder.Fetch(ctx, remote)
	if err == nil {
		r.AddCaveats(artifact.Caveat)
	}
	return artifact, err
}

// Template renders a chart. For findings, it names the real files of one in the checkout.
func (r *Renderer) Template(ctx context.Context, template helm.Template) (helm.Output, error) {
	template.TriesAnotherVersion = r.Policy != nil
	output, err := r.Builder.Template(ctx, template)
	if r.AddCaveats(output.Caveats...); err != nil || r.Policy == nil {
		return output, err
	}
	r.noteKubeVersion(output)
	if path := template.Chart.Path("."); template.Packaged == nil && !filepath.IsAbs(path) {
		output.NamePaths(path)
	}
	return output, nil
}

// Kustomize builds a kustomization.
func (r *Renderer) Kustomize(ctx context.Context, build kustomize.Build) ([]byte, error) {
	build.TriesAnotherVersion = r.Policy != nil
	output, err := r.Builder.Kustomize(ctx, build)
	r.AddCaveats(output.Caveats...)
	for _, chart := range output.Charts {
		r.noteKubeVersion(chart)
	}
	return output.Manifests, err
}
