package roots

import (
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// unit is what someone might apply by hand: a file, or a kustomization that no other lists.
type unit struct {
	// path is absolute and free of links, and is that of the kustomization's file for one. name is the user's spelling.
	path, name string
	// kustomization is nil for a file. built holds the paths of the files that its build has read.
	kustomization *source.Folder
	built         []string
	// input is nil until a kustomization is built. Until then, releases are those in the files that it lists.
	input    *streams.Input
	releases []release.Object
	// isNamed is set for what must be judged, whatever it holds. isFixed has it judged even if a release deploys it.
	isNamed, isFixed bool
	// isBroken is set for one that seems to hold a release, and does not parse.
	isBroken bool

	// guesses counts the other units that seem to deploy it.
	guesses                          int
	isChosen, isDeployed, wasDropped bool
	// seeds holds the lines of those of its releases that deploy the unit itself.
	seeds           []int
	hasGuessedSeeds bool
}

func (u *unit) hasRoot() bool {
	return u.isBroken || slices.ContainsFunc(u.releases, func(one release.Object) bool { return !one.Of.IsNoRoot })
}

// bootstrap is nil unless the unit is a root of a kind that has one, and that no known release deploys.
func (u *unit) bootstrap() *images.Bypass {
	for _, one := range u.releases {
		if u.isChosen && u.seeds == nil && one.Of.Bootstrap != nil {
			return one.Of.Bootstrap
		}
	}
	return nil
}

// isSettings reports a file that only looks like objects, such as a cluster's configuration for kind.
func (u *unit) isSettings() bool {
	if u.kustomization != nil {
		return false
	}
	objects := u.input.AllObjects("")
	return objects != nil && !slices.ContainsFunc(objects, func(o *manifest.Object) bool { return o.Name != "" })
}

// build gives a kustomization its input.
func (p *Plan) build(ctx context.Context, u *unit) error {
	if u.input != nil {
		return nil
	}
	renderer := *p.renderer
	build := kustomize.Build{Folder: *u.kustomization, Cluster: renderer.Cluster, MayBeOfFlux: true}
	manifests, err := renderer.Kustomize(ctx, build)
	if err != nil {
		return fmt.Errorf("cannot build %s: %w", u.name, err)
	}
	input := streams.NewInput(streams.KustomizationStream+" "+u.name, manifests)
	input = input.From(streams.Provenance{
		Origin: report.Origin{File: u.kustomization.Shorten(u.path), Line: 1},
		Built:  &streams.Built{Files: renderer.Built},
	})
	u.input, u.releases, u.built = &input, p.kinds.In(&input, ""), renderer.Deployed
	return nil
}

// above yields the folders around an absolute path, from the nearest on.
func above(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path != filepath.Dir(path) {
			if path = filepath.Dir(path); !yield(path) {
				return
			}
		}
	}
}
