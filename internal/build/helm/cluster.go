package helm

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Cluster is what a chart can learn of the cluster. Helm has defaults for what is empty.
type Cluster struct {
	KubeVersion string
	APIVersions []string
}

// builtInKinds are those that every API server has served since Kubernetes 1.30.
var builtInKinds = map[string]string{
	"v1": "Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume " +
		"PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount",
	"admissionregistration.k8s.io/v1": "MutatingWebhookConfiguration ValidatingAdmissionPolicy " +
		"ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration",
	"apiextensions.k8s.io/v1":   "CustomResourceDefinition",
	"apiregistration.k8s.io/v1": "APIService",
	"apps/v1":                   "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
	"authentication.k8s.io/v1":  "SelfSubjectReview TokenReview",
	"authorization.k8s.io/v1": "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview " +
		"SubjectAccessReview",
	"autoscaling/v1":                  "HorizontalPodAutoscaler",
	"autoscaling/v2":                  "HorizontalPodAutoscaler",
	"batch/v1":                        "CronJob Job",
	"certificates.k8s.io/v1":          "CertificateSigningRequest",
	"coordination.k8s.io/v1":          "Lease",
	"discovery.k8s.io/v1":             "EndpointSlice",
	"events.k8s.io/v1":                "Event",
	"flowcontrol.apiserver.k8s.io/v1": "FlowSchema PriorityLevelConfiguration",
	"networking.k8s.io/v1":            "Ingress IngressClass NetworkPolicy",
	"node.k8s.io/v1":                  "RuntimeClass",
	"policy/v1":                       "PodDisruptionBudget",
	"rbac.authorization.k8s.io/v1":    "ClusterRole ClusterRoleBinding Role RoleBinding",
	"scheduling.k8s.io/v1":            "PriorityClass",
	"storage.k8s.io/v1":               "CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment",
}

// WithBuiltInKinds adds each group/version/Kind that a real cluster lists, and
// that helm template does not. A list that has Kubernetes' own kinds is left as it is.
func (c Cluster) WithBuiltInKinds() Cluster {
	if slices.Contains(c.APIVersions, "v1/Pod") {
		return c
	}
	c.APIVersions = slices.Clone(c.APIVersions)
	for _, version := range slices.Sorted(maps.Keys(builtInKinds)) {
		c.APIVersions = append(c.APIVersions, version)
		for kind := range strings.FieldsSeq(builtInKinds[version]) {
			c.APIVersions = append(c.APIVersions, version+"/"+kind)
		}
	}
	return c
}

// withCRDs adds what some CRDs serve, in order and once.
func (c Cluster) withCRDs(files []Document) Cluster {
	var served []string
	for _, file := range files {
		for _, document := range yamledit.Split(file.Text) {
			tree, err := yamledit.Parse(document)
			if err != nil || tree.Root().TextOf("kind") != manifest.CRDKind {
				continue
			}
			spec := tree.Root().Get("spec")
			for _, version := range spec.Get("versions").Items() {
				if name := spec.TextOf("group") + "/" + version.TextOf("name"); version.Get("served").Data() == true {
					served = append(served, name, name+"/"+spec.Get("names").TextOf("kind"))
				}
			}
		}
	}
	slices.Sort(served)
	c.APIVersions = slices.Concat(c.APIVersions, slices.Compact(served))
	return c
}

// onAnotherVersion renders a chart that asks for the cluster's version, where nobody has stated that,
// with one that is not Helm's default. It returns nil for any other chart.
func (c *Client) onAnotherVersion(ctx context.Context, t Template, files Files) []byte {
	if t.Cluster.KubeVersion != "" || !t.mentions("KubeVersion", files) {
		return nil
	}
	files = files.withoutSchemas()
	files.setField("kubeVersion", "")
	// A chart may refuse the old one.
	for _, t.Cluster.KubeVersion = range []string{"v1.29.7", "v1.99.7"} {
		if output, err := c.render(ctx, t, files); err == nil {
			return output.All()
		}
	}
	return nil
}
