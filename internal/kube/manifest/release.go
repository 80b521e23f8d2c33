package manifest

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// ReleaseKind is a kind of object that has a GitOps host deploy other objects.
type ReleaseKind string

// The kinds of release. A Kustomization is Flux's, and not kustomize's file.
const (
	Application    ReleaseKind = "Application"
	ApplicationSet ReleaseKind = "ApplicationSet"
	HelmRelease    ReleaseKind = "HelmRelease"
	Kustomization  ReleaseKind = "Kustomization"
)

// The groups of those kinds.
const (
	ArgoGroup          = "argoproj.io"
	FluxHelmGroup      = "helm.toolkit.fluxcd.io"
	FluxKustomizeGroup = "kustomize.toolkit.fluxcd.io"
)

// ReleaseKind is empty for an object that is no release.
func (o *Object) ReleaseKind() ReleaseKind {
	switch kind := ReleaseKind(o.Kind); {
	case o.Group == ArgoGroup && (kind == Application || kind == ApplicationSet),
		o.Group == FluxHelmGroup && kind == HelmRelease,
		o.Group == FluxKustomizeGroup && kind == Kustomization:
		return kind
	}
	return ""
}

// OverlayMark is the annotation that each patch of an overlay gives its object, until the last one removes it.
// OverlayMarkPath is the way there in a JSON patch.
const (
	OverlayMark     = "pinfloat.dev/overlay"
	OverlayMarkPath = "/metadata/annotations/pinfloat.dev~1overlay"
)

// IsOverlayPatch reports the text of such a patch in a HelmRelease.
func (o *Object) IsOverlayPatch(n *yamledit.Node) bool {
	return o.ReleaseKind() == HelmRelease && n.Key() == "patch" && strings.Contains(n.Text(), OverlayMarkPath)
}

// FullName is Kind/namespace/name, or Kind/name where the namespace is unknown.
func FullName(kind, namespace, name string) string {
	parts := slices.DeleteFunc([]string{kind, namespace, name}, func(part string) bool { return part == "" })
	return strings.Join(parts, "/")
}
