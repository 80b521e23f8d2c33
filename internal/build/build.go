// Package build turns charts and kustomizations into manifests. The Argo CD sidecar,
// the walk over releases and the overlay all build through it, so they cannot disagree.
package build

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/git"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/build/rendercache"
	"github.com/pinfloat/pinfloat/internal/build/source"
)

// Builder opens sources, and renders from them. No build reads outside its source, or writes into it.
// A Builder is safe for concurrent use.
type Builder interface {
	// Checkout returns a revision of a Git repository. WorkingTree returns the user's own, whatever its URL.
	Checkout(ctx context.Context, url string, revision git.Revision) (git.Checkout, error)
	WorkingTree(ctx context.Context) (git.Checkout, error)
	// ReviseBranch reports that the working tree now stands for another branch, so that earlier checkouts are void.
	ReviseBranch() bool
	// Fetch returns a chart from a repository, or an artifact from a registry. Unpack returns its files.
	Fetch(ctx context.Context, remote fetch.Remote) (fetch.Artifact, error)
	Unpack(artifact fetch.Artifact) (source.Folder, error)
	// Assemble makes one source of several. Calls with one key get the same.
	Assemble(key string, pieces []source.Piece) (source.Folder, error)
	// Template renders a chart, with the dependencies that it lacks.
	Template(ctx context.Context, template helm.Template) (helm.Output, error)
	// Kustomize builds a kustomization, with its helmCharts.
	Kustomize(ctx context.Context, build kustomize.Build) (kustomize.Output, error)
	// Renders is the cache of those two, for the steps that follow them. It may be nil.
	Renders() *rendercache.Cache
}

// Local is the Builder that runs the user's helm and git. Its errors show no login.
type Local struct {
	helm      *helm.Client
	git       *git.Client
	options   Options
	assembled parallel.Memo[source.Folder]
	preparing sync.WaitGroup
}

// Options are those of a Local.
type Options struct {
	// Folders and TargetBranch are as git.NewClient takes them.
	Folders      []string
	TargetBranch string
	// KustomizeOptions are flags of kustomize build.
	KustomizeOptions []string
	// SkipsOverlays is as in each kustomize.Build.
	SkipsOverlays bool
	// Renders may be nil.
	Renders *rendercache.Cache
}

// New returns a Local, which must be closed.
func New(fetcher *fetch.Client, options Options) *Local {
	charts := helm.NewClient(fetcher)
	charts.Renders = options.Renders
	return &Local{helm: charts, git: git.NewClient(fetcher, options.TargetBranch, options.Folders...), options: options}
}

// At returns a builder for which the working tree is a copy of a Git revision. It lasts until l is closed.
func (l *Local) At(ctx context.Context, revision string) (*Local, error) {
	then, err := l.git.At(ctx, revision)
	return &Local{helm: l.helm, git: then, options: l.options}, program.Screen(err)
}

// Prepare reads the programs whose versions are part of each render's key, while the caller searches a tree.
func (l *Local) Prepare() {
	l.preparing.Go(func() {
		l.options.Renders.Prepare()
		l.helm.Prepare()
	})
}

// Renders is that of its options.
func (l *Local) Renders() *rendercache.Cache { return l.options.Renders }

// Close removes the folders that it has returned, and old renders.
func (l *Local) Close() error {
	l.preparing.Wait()
	l.options.Renders.Trim()
	return l.helm.Close()
}

// TimeLeft is what remains of the fetcher's timeout.
func (l *Local) TimeLeft() time.Duration { return l.helm.TimeLeft() }

// Checkout keeps what it fetches for later runs.
func (l *Local) Checkout(ctx context.Context, url string, revision git.Revision) (git.Checkout, error) {
	found, err := l.git.Checkout(ctx, url, revision)
	return found, program.Screen(err)
}

// WorkingTree lacks the files that Git ignores.
func (l *Local) WorkingTree(ctx context.Context) (git.Checkout, error) { return l.git.WorkingTree(ctx) }

// ReviseBranch is true twice at most.
func (l *Local) ReviseBranch() bool { return l.git.Revise() }

// Fetch keeps the archive for later runs.
func (l *Local) Fetch(ctx context.Context, remote fetch.Remote) (fetch.Artifact, error) {
	artifact, err := l.helm.Fetch(ctx, remote)
	return artifact, program.Screen(err)
}

// Unpack returns a temporary folder.
func (l *Local) Unpack(artifact fetch.Artifact) (source.Folder, error) {
	return l.helm.Unpack(artifact)
}

// Assemble returns a temporary folder.
func (l *Local) Assemble(key string, pieces []source.Piece) (source.Folder, error) {
	// The same source may be read at another revision, once the working tree stands for another branch.
	for _, piece := range pieces {
		key += fmt.Sprintf(" %q", piece.Source.Root())
	}
	return l.assembled.Get(key, func() (source.Folder, error) {
		folder, err := l.helm.TemporaryFolder()
		if err != nil {
			return source.Folder{}, err
		}
		return source.Assemble(folder, pieces)
	})
}

// Template runs helm template.
func (l *Local) Template(ctx context.Context, template helm.Template) (helm.Output, error) {
	output, err := l.helm.Template(ctx, template)
	return output, program.Screen(err)
}

// Kustomize uses kustomize's library.
func (l *Local) Kustomize(ctx context.Context, build kustomize.Build) (kustomize.Output, error) {
	build.SkipsOverlays = l.options.SkipsOverlays
	output, err := build.Run(ctx, l.helm, l.options.KustomizeOptions)
	return output, program.Screen(err)
}
