package checks

import (
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Immutable reports a recorded edit of something that a cluster will not update.
// A batch Job has its own check, and its own cure.
func Immutable(r *object.Context) {
	frozen, cure := frozenPart(r.Object)
	if frozen == nil || !r.HasFixedName() {
		return
	}
	for _, field := range frozen.Edits() {
		if r.Is("", "Pod") && isUpdatableInPod(field) {
			continue
		}
		r.Report(report.ObjectImmutable, object.At{Node: field, Container: manifest.ContainerAround(field)},
			"the policy changes %s, which is immutable, so an upgrade fails if the result differs from the %s in the "+
				"cluster; %s",
			r.Path(field), r.Kind, cure)
		return
	}
}

// frozenPart returns what cannot change once the object exists, or nil.
func frozenPart(o *manifest.Object) (frozen *yamledit.Node, cure string) {
	const deleteFirst = "delete it before the upgrade, or make it a hook"
	switch {
	case o.Is("", "Pod"):
		return o.Node.Get("spec"), deleteFirst
	case o.Is("jobset.x-k8s.io", "JobSet"):
		return o.Node.Get("spec", "replicatedJobs"), deleteFirst
	case o.Is("batch.volcano.sh", "Job"):
		return o.Node.Get("spec", "tasks"), deleteFirst
	case o.Is("serving.knative.dev", "Service"), o.Is("serving.knative.dev", "Configuration"):
		if template := o.Node.Get("spec", "template"); template.Get("metadata", "name").Text() != "" {
			return template, "give the revision a new name with each change, or no name"
		}
	}
	return nil, ""
}

// isUpdatableInPod reports a container's image, and a pull policy that only spells out the default.
func isUpdatableInPod(field *yamledit.Node) bool {
	if field.Key() != "imagePullPolicy" {
		return field.Key() == "image"
	}
	byDefault := policy.DefaultPullPolicy(imageref.Parse(field.Parent().Get("image").Text()))
	return field.Text() == "" && field.Result().Text() == byDefault
}
