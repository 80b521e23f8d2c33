package gitops

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/gitops/appset"
	"github.com/pinfloat/pinfloat/internal/gitops/argocd"
	"github.com/pinfloat/pinfloat/internal/gitops/flux"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
)

// Kinds lists every kind of release that pinfloat knows.
var Kinds = slices.Concat(
	release.Kinds{argocd.ApplicationKind, appset.Kind, flux.HelmReleaseKind, flux.KustomizationKind, flux.InstanceKind},
	notFollowed("fluxcd.controlplane.io", "ResourceSet"),
	notFollowed("helm.fluxcd.io", "HelmRelease"),
	notFollowed("helm.cattle.io", "HelmChart"),
	notFollowed("fleet.cattle.io", "GitRepo", "Bundle", "HelmOp"),
	notFollowed("helm.crossplane.io", "Release"),
	notFollowed("helm.m.crossplane.io", "Release"),
	notFollowed("helm.k0sproject.io", "Chart"),
	notFollowed("kappctrl.k14s.io", "App"),
	notFollowed("packaging.carvel.dev", "PackageInstall"),
	notFollowed("configsync.gke.io", "RootSync", "RepoSync"),
	notFollowed("config.projectsveltos.io", "ClusterProfile", "Profile"),
	notFollowed("addons.cluster.x-k8s.io", "HelmChartProxy", "ClusterResourceSet"),
)

// notFollowed returns kinds that deploy further objects, and that pinfloat never renders.
func notFollowed(group string, names ...string) (kinds release.Kinds) {
	for _, name := range names {
		kinds = append(kinds, release.Kind{ReleaseKind: checks.ReleaseKind{
			Group: group, Name: name,
			WhyNotRendered: "pinfloat follows no " + name + " of " + group + "; pipe in what it deploys, and exempt it",
		}})
	}
	return kinds
}

// Unrendered is what a run knows of releases of these kinds, if it renders none.
func Unrendered(kinds release.Kinds) (releases checks.Releases) {
	for _, kind := range kinds {
		releases.Kinds = append(releases.Kinds, kind.ReleaseKind)
	}
	return releases
}
