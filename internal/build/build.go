// Package build turns charts and kustomizations into manifests. The Argo CD sidecar,
// the walk over releases and the overlay all build through it, so they cannot disagree.
package build

import (
	"context"
	"sync"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/git"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/build/source"
)

// Builder opens sources, and renders from them. No build reads outside its source, or writes into it.
// A Builder is safe for concurrent use.
type Builder interface {
	// Checkout returns the root of a Git repository, and its commit.
	Checkout(ctx context.Context, url string) (root source.Folder, commit string, err error)
	// Fetch returns a chart from a repository, or an artifact from a registry. Unpack returns its files.
	Fetch(ctx context.Context, remote fetch.Remote) (fetch.Artifact, error)
	Unpack(artifact fetch.Artifact) (source.Folder, error)
	// Template renders a chart, with the dependencies that it lacks.
	Template(ctx context.Context, template helm.Template) (helm.Output, error)
	// Kustomize builds a kustomization, with its helmCharts.
	Kustomize(ctx context.Context, build kustomize.Build) (helm.Output, error)
}

// Local is the Builder that runs the user's helm and git. Its errors show no login.
type Local struct {
	// WorkingTree is a folder in the Git checkout that stands for its remotes.
	WorkingTree string
	Helm        *helm.Client
	// KustomizeOptions are flags of kustomize build.
	KustomizeOptions []string

	findOnce   sync.Once
	repository *git.Repository
	findErr    error
}

// Checkout knows only the working tree.
func (l *Local) Checkout(ctx context.Context, url string) (source.Folder, string, error) {
	l.findOnce.Do(func() { l.repository, l.findErr = git.Find(ctx, l.WorkingTree) })
	if l.findErr != nil {
		return source.Folder{}, "", l.findErr
	}
	root, err := l.repository.At(url)
	return root, l.repository.Commit, program.Screen(err)
}

// Fetch keeps the archive for later runs.
func (l *Local) Fetch(ctx context.Context, remote fetch.Remote) (fetch.Artifact, error) {
	artifact, err := l.Helm.Fetch(ctx, remote)
	return artifact, program.Screen(err)
}

// Unpack returns a folder that lasts until Helm is closed.
func (l *Local) Unpack(artifact fetch.Artifact) (source.Folder, error) {
	return l.Helm.Unpack(artifact)
}

// Template runs helm template.
func (l *Local) Template(ctx context.Context, template helm.Template) (helm.Output, error) {
	output, err := l.Helm.Template(ctx, template)
	return output, program.Screen(err)
}

// Kustomize uses kustomize's library.
func (l *Local) Kustomize(ctx context.Context, build kustomize.Build) (helm.Output, error) {
	output, err := build.Run(ctx, l.Helm, l.KustomizeOptions)
	return output, program.Screen(err)
}
