package helm

import (
	"maps"
	"slices"
	"strings"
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
