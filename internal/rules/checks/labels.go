package checks

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Labels reports the labels that the API server would refuse, as the rules left them.
func Labels(r *object.Context) {
	for _, labels := range labelMaps(r.Object) {
		for _, label := range labels.Result().Fields() {
			// Flux's postBuild fills such a variable in after pinfloat has run.
			if strings.Contains(label.Key()+label.Text(), "${") {
				continue
			}
			if fault := labelFault(label); fault != "" {
				r.Report(report.LabelValid, object.At{Node: label}, "the API server refuses the label %s: %s",
					r.Path(label), fault)
			}
		}
	}
}

// labelMaps returns the object's own labels, and those in the templates and selectors of Kubernetes' kinds.
func labelMaps(o *manifest.Object) []*yamledit.Node {
	maps := []*yamledit.Node{o.Metadata.Get("labels")}
	switch {
	case o.Is("", "Service"), o.Is("", "ReplicationController"):
		maps = append(maps, o.Node.Get("spec", "selector"))
	case o.Is("", "PodTemplate"):
		return append(maps, o.Node.Get("template", "metadata", "labels"))
	case o.Is("networking.k8s.io", "NetworkPolicy"):
		return append(maps, o.Node.Get("spec", "podSelector", "matchLabels"))
	case !o.IsBuiltIn() && o.Group != "policy":
		return maps
	}
	spec := o.Node.Get("spec")
	if job := spec.Get("jobTemplate"); job.Exists() {
		maps = append(maps, job.Get("metadata", "labels"))
		spec = job.Get("spec")
	}
	for _, claim := range spec.Get("volumeClaimTemplates").Items() {
		maps = append(maps, claim.Get("metadata", "labels"))
	}
	return append(maps, spec.Get("selector", "matchLabels"), spec.Get("template", "metadata", "labels"))
}

func labelFault(label *yamledit.Node) string {
	if fault := manifest.LabelKeyFault(label.Key()); fault != "" {
		return "its key " + fault
	}
	switch {
	case label.IsNull():
		return ""
	case !label.IsString():
		return "its value is not a string; put it in quotes"
	}
	fault := manifest.LabelValueFault(label.Text())
	// unrendered-value has the better words for a value that is missing.
	if fault == "" || imageref.IsUnrendered(label.Text()) {
		return ""
	}
	return "its value " + fault
}
