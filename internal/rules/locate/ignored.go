package locate

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

var (
	// The images in these groups are patterns to compare with.
	policyDomains = []string{
		"kyverno.io", "gatekeeper.sh", "kubewarden.io", "policy.sigstore.dev", "jspolicy.com",
		"admissionregistration.k8s.io",
	}
	// These watch, scan or report on images.
	observerDomains = []string{
		"image.toolkit.fluxcd.io", "argocd-image-updater.argoproj.io", "kargo.akuity.io", "aquasecurity.github.io",
		"wgpolicyk8s.io",
	}
	observerKinds = []string{"monitoring.coreos.com/PrometheusRule", "operator.victoriametrics.com/VMRule"}
	// Nothing under these keys runs.
	unpulledKeys = []string{
		"apiVersion", "metadata", "openAPIV3Schema", "description", "expr", "affinity", "tolerations",
	}
)

func hasDomain(group string, domains []string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool {
		rest, found := strings.CutSuffix(group, domain)
		return found && (rest == "" || strings.HasSuffix(rest, "."))
	})
}

// mayPullFrom is false for an object, or one inside another, whose images nobody pulls.
func (f *finder) mayPullFrom(n *yamledit.Node) bool {
	kind := n.TextOf("kind")
	if kind == "Secret" || kind == manifest.CRDKind {
		return false
	}
	group, _, _ := strings.Cut(n.TextOf("apiVersion"), "/")
	if hasDomain(group, policyDomains) {
		f.searchMutations(n)
		return false
	}
	return !hasDomain(group, observerDomains) && !slices.Contains(observerKinds, group+"/"+kind)
}

// isUnpulledField reports a field of a custom resource that holds no image to pull, whatever it looks like.
func (f *finder) isUnpulledField(child *yamledit.Node) bool {
	key, holder := child.Key(), child.Parent()
	switch {
	case slices.Contains(unpulledKeys, key), holder == f.Node && (key == "status" || key == "items" && f.HoldsItems):
		return true
	// Kyverno's anchors, such as (image), are conditions.
	case strings.HasSuffix(key, ")"):
		return true
	// An overlay's patch names the old image in order to test it, and no pod runs that.
	case guess.IsReplacedName(child), f.IsOverlayPatch(child):
		return true
	// kpack pushes to these.
	case f.Group == "kpack.io" && (key == "tag" || key == "additionalTags"):
		return true
	}
	return !child.IsScalar() && guess.IsNeverPulled(key)
}

// searchMutations finds what a policy engine adds to objects, such as a sidecar.
func (f *finder) searchMutations(policyObject *yamledit.Node) {
	spec := policyObject.Get("spec")
	f.searchBelow(spec.Get("parameters", "assign", "value"), "container", scope{})
	for _, rule := range spec.Get("rules").Items() {
		f.searchBelow(rule.Get("mutate", "patchStrategicMerge"), "", scope{})
		f.searchBelow(rule.Get("generate", "data"), "", scope{})
	}
}
