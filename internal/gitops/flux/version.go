package flux

import (
	"cmp"
	"fmt"

	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// CheckExactVersion fails for a chart that Flux would upgrade without a commit.
func (r *Rendered) CheckExactVersion() error {
	if !r.moves {
		return nil
	}
	if r.Chart.Source.Kind == gitRepository {
		return fmt.Errorf("its chart is in Git at %q, which Flux follows without a commit here, and an overlay's "+
			"patches fit only one version; state a tag or a commit", r.Chart.Source.revision())
	}
	return fmt.Errorf("its chart's version is %q, which Flux follows without a commit, and an overlay's patches "+
		"fit only one version; state an exact version or a digest", cmp.Or(r.Chart.remote().Version, "*"))
}

// ChartRef returns the name of the object that states the release's chart, or "" if the release does so itself.
func (h *HelmRelease) ChartRef() string {
	if h.Spec.ChartRef == nil {
		return ""
	}
	return h.Spec.ChartRef.String()
}

// IsChartRef reports whether the chartRef of the release, which is the object own, names source.
func (h *HelmRelease) IsChartRef(own, source *manifest.Object) bool {
	ref := h.Spec.ChartRef
	return ref != nil && source.Is(sourceGroup, ref.Kind) && source.Name == ref.Name &&
		release.MayBeOneNamespace(source.Namespace, cmp.Or(ref.Namespace, own.Namespace))
}

// ChartFields returns those that state the chart and its version, in a HelmRelease or in what its chartRef names.
// References to other objects are left out, since kustomize rewrites them only after all patches.
func ChartFields(o *manifest.Object) []*yamledit.Node {
	spec := o.Node.Get("spec")
	switch o.Kind {
	case ociRepository:
		return []*yamledit.Node{spec.Get("url"), spec.Get("ref")}
	case "HelmRelease":
		spec = spec.Get("chart", "spec")
	}
	return []*yamledit.Node{spec.Get("chart"), spec.Get("version")}
}
