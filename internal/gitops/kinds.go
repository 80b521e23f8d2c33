package gitops

import (
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/argocd"
	"github.com/pinfloat/pinfloat/internal/gitops/flux"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
)

// Kinds lists every kind of release that pinfloat knows.
var Kinds = []release.Kind{
	argocd.ApplicationKind,
	argocd.ApplicationSetKind,
	flux.HelmReleaseKind,
	flux.KustomizationKind,
}

// Unrendered is what a run knows of releases of these kinds, if it renders none.
func Unrendered(kinds []release.Kind) (releases checks.Releases) {
	for _, kind := range kinds {
		releases.Kinds = append(releases.Kinds, kind.ReleaseKind)
	}
	return releases
}

// found is a release with its kind.
type found struct {
	release.Found
	kind release.Kind
}

// find returns the releases in some streams that can be rendered.
func (s *state) find(inputs []streams.Input, part run.Part) (all []found) {
	var groups []string
	for _, kind := range s.Kinds {
		groups = append(groups, kind.Group+"/")
	}
	for i := range inputs {
		for _, object := range inputs[i].Objects(part.Namespace, groups...) {
			for _, kind := range s.Kinds {
				if kind.Read != nil && object.Is(kind.Group, kind.Name) {
					one := release.Found{Object: object, Input: &inputs[i], Objects: &s.objects, Host: part.Host}
					all = append(all, found{one, kind})
				}
			}
		}
	}
	return all
}
