package helm

import (
	"bytes"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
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

// mayDependOnVersion reports a chart that asks for the cluster's version, where nobody has stated that.
// Most such charts only compare it with versions that no cluster has any more, which changes nothing.
// To depend on it, a chart must print it, take it apart, or name a version since oldVersion.
func (t Template) mayDependOnVersion(files Files, output Output) bool {
	if t.Cluster.KubeVersion != "" || !t.mentions(hasText("KubeVersion"), files) {
		return false
	}
	return namesRecentVersion(output.Manifests) || namesRecentVersion(Join(output.Templates)) ||
		t.mentions(func(text []byte) bool { return namesRecentVersion(text) || hasText(".Minor")(text) }, files)
}

const oldVersion = "v1.29.7"

// namesRecentVersion reports 1.29 to 1.59 outside a comment.
func namesRecentVersion(text []byte) bool {
	return slices.ContainsFunc(bytes.Split(text, []byte("\n")), func(line []byte) bool {
		isComment := bytes.HasPrefix(bytes.TrimSpace(line), []byte("#")) && !bytes.Contains(line, []byte("{{"))
		return !isComment && bytes.Contains(line, []byte("1.")) && recentVersion().Match(line)
	})
}

var recentVersion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\d.])1\.(29|[3-5]\d)(\D|$)`)
})

// onAnotherVersion renders a chart with a version of Kubernetes that is not Helm's default, or returns nil.
func (c *Client) onAnotherVersion(ctx context.Context, t Template, files Files) []byte {
	files = files.withoutSchemas()
	files.setField("kubeVersion", "")
	// These hold no image, and take most of Helm's time.
	for _, name := range files.matching(inAnyChart + `templates/`) {
		text := files[name]
		crds := bytes.Count(text, []byte("\nkind: "+manifest.CRDKind))
		if crds > 0 && crds == bytes.Count(text, []byte("\nkind:")) && !hasText("define ")(text) {
			files[name] = nil
		}
	}
	// A chart may refuse the old one.
	for _, t.Cluster.KubeVersion = range []string{oldVersion, "v1.99.7"} {
		if output, err := c.render(ctx, t, files); err == nil {
			return output.All()
		}
	}
	return nil
}
