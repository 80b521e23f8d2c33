package overlay

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
)

const advice = "run pinfloat overlay again, since "

// guardedKinds holds, in lower case, the kinds of which the patches must know every object.
// Kubernetes' own are kept apart, since Knative's Service is a workload, and theirs is none.
type guardedKinds struct{ own, others map[string]bool }

// workloadKinds returns those that may hold an image, or deploy one.
func workloadKinds(p *policy.Policy) guardedKinds {
	own, others := locate.BuiltInKinds()
	others = append(others, strings.ToLower(manifest.HelmReleaseKind))
	for _, location := range p.Locations {
		others = append(others, location.Select.Kind.Literals()...)
	}
	return guardedKinds{setOf(own), setOf(others)}
}

func setOf(kinds []string) map[string]bool {
	set := map[string]bool{}
	for _, kind := range kinds {
		set[kind] = true
	}
	return set
}

func (k guardedKinds) setFor(o *manifest.Object) map[string]bool {
	if strings.Contains(o.Group, ".") {
		return k.others
	}
	return k.own
}

func (k guardedKinds) add(o *manifest.Object) { k.setFor(o)[strings.ToLower(o.Kind)] = true }

func (k guardedKinds) has(o *manifest.Object) bool { return k.setFor(o)[strings.ToLower(o.Kind)] }

// guards returns the patches that follow those for the objects. kustomize skips a patch whose target is gone.
// So each patch marks its object, these fail on any object of a guarded kind without a mark, and the last removes
// the marks. excluded is a selector of annotations, or "".
func (k guardedKinds) guards(excluded string) (patches []kustomize.Patch) {
	unknown := "!" + manifest.OverlayMark
	if excluded != "" {
		unknown += "," + excluded
	}
	fail := operationsText([]operation{{op: "test", path: "/" + advice + "an object is new or renamed", value: true}})
	for _, groups := range []struct {
		pattern string
		kinds   map[string]bool
	}{{"[^.]*", k.own}, {".+[.].+", k.others}} {
		var kinds []string
		for _, kind := range slices.Sorted(maps.Keys(groups.kinds)) {
			kinds = append(kinds, regexp.QuoteMeta(kind))
		}
		patches = append(patches, kustomize.Patch{Patch: fail, Target: &kustomize.Target{
			Group: groups.pattern, Kind: "(?i)" + strings.Join(kinds, "|"), AnnotationSelector: unknown,
		}})
	}
	return append(patches, kustomize.Patch{
		Target: &kustomize.Target{AnnotationSelector: manifest.OverlayMark},
		Patch:  operationsText([]operation{{op: "remove", path: manifest.OverlayMarkPath}}),
	})
}
