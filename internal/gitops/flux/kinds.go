// Package flux renders Flux's Kustomizations and HelmReleases as its controllers would.
package flux

import (
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const (
	sourceGroup    = "source.toolkit.fluxcd.io"
	kustomizeGroup = "kustomize.toolkit.fluxcd.io"
)

// Flux's kinds of release. Its Kustomization is an object, and not kustomize's file.
var (
	HelmReleaseKind = release.Kind{
		ReleaseKind: checks.ReleaseKind{Group: manifest.FluxHelmGroup, Name: manifest.HelmReleaseKind},
		Read:        func(found release.Found) (release.Release, error) { return ReadHelmRelease(found) },
		IsNoRoot:    true,
	}
	KustomizationKind = release.Kind{
		ReleaseKind: checks.ReleaseKind{Group: kustomizeGroup, Name: "Kustomization"},
		Read:        func(found release.Found) (release.Release, error) { return ReadKustomization(found) },
		Folders:     kustomizationFolders, Bootstrap: kustomizationBypass,
	}
	InstanceKind = release.Kind{
		ReleaseKind: checks.ReleaseKind{Group: "fluxcd.controlplane.io", Name: "FluxInstance"},
		Read:        readInstance, Folders: instanceFolders,
	}
)

const (
	overlayCure = "run pinfloat overlay on the cluster's folder with --component, and add the line that it prints"
	hookCure    = "set that in the release's values, or use the postRenderStrategy combined"
)

var (
	releaseBypass       = images.ReleaseBypass(overlayCure + "; or set that in the release's values")
	kustomizationBypass = images.ReleaseBypass(overlayCure + "; or write that into the manifest")
	hookBypass          = &images.Bypass{
		Check: report.HookNotRewritten, IsForHooks: true, Note: images.Helm3Hook.Note,
		Reason: "Flux does not patch it", Cure: hookCure,
		Place:    "is in a hook, which Flux does not patch under postRenderStrategy: nohooks",
		NoMirror: "no mirror reaches a hook under postRenderStrategy: nohooks, so " + hookCure,
	}
)
