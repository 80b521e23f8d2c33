package manifest

import (
	"slices"
	"strings"
)

// clusterWideKinds lists Kubernetes' own kinds without a namespace, and common custom ones.
var clusterWideKinds = map[string][]string{
	"": {"Namespace", "Node", "PersistentVolume"},
	"admissionregistration.k8s.io": {
		"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
	},
	CRDGroup:                       {CRDKind},
	"apiregistration.k8s.io":       {"APIService"},
	"certificates.k8s.io":          {"CertificateSigningRequest", "ClusterTrustBundle"},
	"flowcontrol.apiserver.k8s.io": {"FlowSchema", "PriorityLevelConfiguration"},
	"networking.k8s.io":            {"IngressClass", "IPAddress", "ServiceCIDR"},
	"node.k8s.io":                  {"RuntimeClass"},
	"policy":                       {"PodSecurityPolicy"},
	"rbac.authorization.k8s.io":    {"ClusterRole", "ClusterRoleBinding"},
	"resource.k8s.io":              {"DeviceClass", "ResourceSlice"},
	"scheduling.k8s.io":            {"PriorityClass"},
	"storage.k8s.io": {
		"CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass",
	},

	"apps.kruise.io":            {"SidecarSet"},
	"argoproj.io":               {"ClusterAnalysisTemplate", "ClusterWorkflowTemplate"},
	"cert-manager.io":           {"ClusterIssuer"},
	"gateway.networking.k8s.io": {"GatewayClass"},
	"nvidia.com":                {"ClusterPolicy"},
	"pkg.crossplane.io": {
		"Configuration", "ControllerConfig", "DeploymentRuntimeConfig", "Function", "Provider",
	},
	"postgresql.cnpg.io":      {"ClusterImageCatalog"},
	"serving.kserve.io":       {"ClusterServingRuntime", "ClusterStorageContainer"},
	"snapshot.storage.k8s.io": {"VolumeSnapshotClass", "VolumeSnapshotContent"},
	"trainer.kubeflow.org":    {"ClusterTrainingRuntime"},
}

// IsClusterWide reports whether the kind is known to have no namespace.
func (o *Object) IsClusterWide() bool { return slices.Contains(clusterWideKinds[o.Group], o.Kind) }

// IsHook reports whether Helm or Argo CD runs the object as a hook.
func (o *Object) IsHook() bool {
	argo := strings.TrimSpace(o.Annotation(ArgoCDHook))
	return o.Annotation(HelmHook) != "" || argo != "" && argo != "Skip"
}

// IsHelmHook reports whether Helm keeps the object apart from a release's manifests. It looks only at whole documents.
func (o *Object) IsHelmHook() bool {
	if o.inList {
		return o.inHookList
	}
	return o.Annotation(HelmHook) != ""
}

// HelmHook is the annotation that lists the events of a hook.
const HelmHook = "helm.sh/hook"

// ArgoCDHook is the annotation that lists the phases of a hook, or says Skip.
const ArgoCDHook = "argocd.argoproj.io/hook"

// HelmTestEvents are the names of the event for helm test.
var HelmTestEvents = []string{"test", "test-success", "test-failure"}

// IsHelmTest reports one of them.
func IsHelmTest(event string) bool { return slices.Contains(HelmTestEvents, event) }

// HelmHookEvents is nil for an object without the annotation.
func (o *Object) HelmHookEvents() (events []string) {
	for event := range strings.FieldsFuncSeq(o.Annotation(HelmHook), func(r rune) bool { return r == ',' }) {
		events = append(events, strings.ToLower(strings.TrimSpace(event)))
	}
	return events
}

// LocalConfig is the annotation that IsLocalConfig reads.
const LocalConfig = "config.kubernetes.io/local-config"

// IsLocalConfig reports an object that kustomize reads, and leaves out of its output.
func (o *Object) IsLocalConfig() bool {
	mark := o.Metadata.Get("annotations", LocalConfig)
	return mark.Exists() && mark.Text() != "false"
}

// HasFixedName reports whether an upgrade updates the object, where it would create a hook or a generated name anew.
func (o *Object) HasFixedName() bool { return o.Metadata.TextOf("name") != "" && !o.IsHook() }

// HasGitOpsMark reports whether the object carries an Argo CD or Flux annotation or label.
func (o *Object) HasGitOpsMark() bool {
	for _, mark := range append(o.Metadata.Get("annotations").Fields(), o.Metadata.Get("labels").Fields()...) {
		domain, _, _ := strings.Cut("."+mark.Key(), "/")
		if strings.HasSuffix(domain, ".argocd.argoproj.io") || strings.HasSuffix(domain, ".fluxcd.io") {
			return true
		}
	}
	return false
}

// IsReplacedByArgoCD reports an object that Argo CD deletes and creates anew, where it would otherwise update it.
func (o *Object) IsReplacedByArgoCD() bool {
	options := strings.Split(strings.ReplaceAll(o.Annotation("argocd.argoproj.io/sync-options"), " ", ""), ",")
	return slices.Contains(options, "Force=true") && slices.Contains(options, "Replace=true")
}

// IsReplacedByFlux reports an object that Flux deletes and creates anew when an immutable field changes.
func (o *Object) IsReplacedByFlux() bool {
	const force = "kustomize.toolkit.fluxcd.io/force"
	return strings.EqualFold(o.Annotation(force), "enabled") ||
		strings.EqualFold(o.Metadata.Get("labels", force).Text(), "enabled")
}
