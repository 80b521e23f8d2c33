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

// OverlayAdvice is in each patch of an overlay, for the host to show when that patch is out of date.
const OverlayAdvice = "run pinfloat overlay again"

// IsOverlayPatch reports the text of such a patch in one of Flux's objects.
func (o *Object) IsOverlayPatch(n *yamledit.Node) bool {
	return strings.HasSuffix(o.Group, ".fluxcd.io") && n.Key() == "patch" && strings.Contains(n.Text(), OverlayAdvice)
}

// FullName is Kind/namespace/name, or Kind/name where the namespace is unknown.
func FullName(kind, namespace, name string) string {
	parts := slices.DeleteFunc([]string{kind, namespace, name}, func(part string) bool { return part == "" })
	return strings.Join(parts, "/")
}
