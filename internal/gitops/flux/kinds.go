// Package flux renders a HelmRelease as helm-controller would.
package flux

import (
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const sourceGroup = "source.toolkit.fluxcd.io"

// Flux's kinds of release. Its Kustomization is an object, and not kustomize's file.
var (
	HelmReleaseKind = release.Kind{
		ReleaseKind: checks.ReleaseKind{Group: manifest.FluxHelmGroup, Name: manifest.HelmReleaseKind},
		Read:        func(found release.Found) (release.Release, error) { return ReadHelmRelease(found) },
	}
	KustomizationKind = release.Kind{ReleaseKind: checks.ReleaseKind{
		Group: "kustomize.toolkit.fluxcd.io", Name: "Kustomization",
		WhyNotRendered: "pinfloat follows no Flux Kustomization; pipe its objects in, from: " +
			"flux build kustomization NAME --path FOLDER --kustomization-file FILE --dry-run",
	}}
)

const hookCure = "set that in the release's values, or use the postRenderStrategy combined"

var (
	releaseBypass = images.ReleaseBypass("run pinfloat overlay on the release's folder, " +
		"and deploy and check its output; or set that in the release's values")
	hookBypass = &images.Bypass{
		Check: report.HookNotRewritten, IsForHooks: true, Note: images.Helm3Hook.Note,
		Reason: "Flux does not patch it", Cure: hookCure,
		Place:    "is in a hook, which Flux does not patch under postRenderStrategy: nohooks",
		NoMirror: "no mirror reaches a hook under postRenderStrategy: nohooks, so " + hookCure,
	}
)
