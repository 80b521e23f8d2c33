package manifest

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// The group and the kind of Flux's HelmRelease.
const (
	FluxHelmGroup   = "helm.toolkit.fluxcd.io"
	HelmReleaseKind = "HelmRelease"
)

// OverlayMark is the annotation that each patch of an overlay gives its object, until the last one removes it.
// OverlayMarkPath is the way there in a JSON patch.
const (
	OverlayMark     = "pinfloat.dev/overlay"
	OverlayMarkPath = "/metadata/annotations/pinfloat.dev~1overlay"
)

// IsOverlayPatch reports the text of such a patch in a HelmRelease.
func (o *Object) IsOverlayPatch(n *yamledit.Node) bool {
	return o.Is(FluxHelmGroup, HelmReleaseKind) && n.Key() == "patch" && strings.Contains(n.Text(), OverlayMarkPath)
}

// FullName is Kind/namespace/name, or Kind/name where the namespace is unknown.
func FullName(kind, namespace, name string) string {
	parts := slices.DeleteFunc([]string{kind, namespace, name}, func(part string) bool { return part == "" })
	return strings.Join(parts, "/")
}
