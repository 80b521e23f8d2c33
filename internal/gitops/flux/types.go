package flux

import (
	"cmp"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// releaseSpec has every key of a HelmRelease's spec, so that one from a later Flux is not passed over.
type releaseSpec struct {
	Chart *struct {
		Metadata release.Ignored `json:"metadata"`
		Spec     chartSpec       `json:"spec"`
	} `json:"chart"`
	ChartRef        *reference        `json:"chartRef"`
	ReleaseName     string            `json:"releaseName"`
	TargetNamespace string            `json:"targetNamespace"`
	Values          release.Values    `json:"values"`
	ValuesFrom      []valuesReference `json:"valuesFrom"`
	PostRenderers   []struct {
		Kustomize *kustomize.Transformation `json:"kustomize"`
	} `json:"postRenderers"`
	PostRenderStrategy string             `json:"postRenderStrategy"`
	CommonMetadata     kustomize.Metadata `json:"commonMetadata"`

	// Most keys of these only say how to wait and retry, so actions reads them apart.
	Rollback  release.Ignored `json:"rollback"`
	Uninstall release.Ignored `json:"uninstall"`
	Install   release.Ignored `json:"install"`
	Upgrade   release.Ignored `json:"upgrade"`
	Test      release.Ignored `json:"test"`

	DependsOn          release.Ignored `json:"dependsOn"`
	DriftDetection     release.Ignored `json:"driftDetection"`
	HealthCheckExprs   release.Ignored `json:"healthCheckExprs"`
	Interval           release.Ignored `json:"interval"`
	KubeConfig         release.Ignored `json:"kubeConfig"`
	MaxHistory         release.Ignored `json:"maxHistory"`
	PersistentClient   release.Ignored `json:"persistentClient"`
	ServiceAccountName release.Ignored `json:"serviceAccountName"`
	StorageNamespace   release.Ignored `json:"storageNamespace"`
	Suspend            release.Ignored `json:"suspend"`
	Timeout            release.Ignored `json:"timeout"`
	WaitStrategy       release.Ignored `json:"waitStrategy"`
}

// actions are the settings of Helm's actions that decide which objects are deployed.
type actions struct {
	Install   action `json:"install"`
	Upgrade   action `json:"upgrade"`
	Rollback  action `json:"rollback"`
	Uninstall action `json:"uninstall"`
	Test      struct {
		Enable bool `json:"enable"`
	} `json:"test"`
}

type action struct {
	DisableHooks            bool   `json:"disableHooks"`
	DisableSchemaValidation bool   `json:"disableSchemaValidation"`
	PreserveValues          bool   `json:"preserveValues"`
	SkipCRDs                bool   `json:"skipCRDs"`
	CRDs                    string `json:"crds"`
}

// chartSpec is that of a HelmChart, or of the template for one in a HelmRelease.
type chartSpec struct {
	Chart                    string    `json:"chart"`
	Version                  string    `json:"version"`
	SourceRef                reference `json:"sourceRef"`
	ValuesFiles              []string  `json:"valuesFiles"`
	IgnoreMissingValuesFiles bool      `json:"ignoreMissingValuesFiles"`

	ReconcileStrategy string `json:"reconcileStrategy"`

	Interval release.Ignored `json:"interval"`
	Suspend  release.Ignored `json:"suspend"`
	Verify   release.Ignored `json:"verify"`
}

type reference struct {
	APIVersion release.Ignored `json:"apiVersion"`
	Kind       string          `json:"kind"`
	Name       string          `json:"name"`
	Namespace  string          `json:"namespace"`
}

func (r reference) String() string { return manifest.FullName(r.Kind, r.Namespace, r.Name) }

type valuesReference struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	ValuesKey  string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
	Optional   bool   `json:"optional"`
	Literal    bool   `json:"literal"`
}

// sourceSpec has what says where a HelmRepository, an OCIRepository or a GitRepository is.
type sourceSpec struct {
	URL      string `json:"url"`
	Insecure bool   `json:"insecure"`
	Ref      struct {
		Commit       string `json:"commit"`
		Name         string `json:"name"`
		Branch       string `json:"branch"`
		Digest       string `json:"digest"`
		SemVer       string `json:"semver"`
		SemverFilter string `json:"semverFilter"`
		Tag          string `json:"tag"`
	} `json:"ref"`
	LayerSelector struct {
		MediaType string `json:"mediaType"`
	} `json:"layerSelector"`
	Ignore            string   `json:"ignore"`
	SparseCheckout    []string `json:"sparseCheckout"`
	RecurseSubmodules bool     `json:"recurseSubmodules"`
	Include           []struct {
		Repository named  `json:"repository"`
		FromPath   string `json:"fromPath"`
		ToPath     string `json:"toPath"`
	} `json:"include"`
}

type named struct {
	Name string          `json:"name"`
	Key  release.Ignored `json:"key"`
}

// kustomizationSpec has every key of a Kustomization's spec, so that one from a later Flux is not passed over.
type kustomizationSpec struct {
	SourceRef       reference `json:"sourceRef"`
	Path            string    `json:"path"`
	TargetNamespace string    `json:"targetNamespace"`
	NamePrefix      string    `json:"namePrefix"`
	NameSuffix      string    `json:"nameSuffix"`
	Patches         []struct {
		Patch  string          `json:"patch"`
		Target *types.Selector `json:"target"`
	} `json:"patches"`
	Images                  []types.Image      `json:"images"`
	Components              []string           `json:"components"`
	IgnoreMissingComponents bool               `json:"ignoreMissingComponents"`
	BuildMetadata           []string           `json:"buildMetadata"`
	CommonMetadata          kustomize.Metadata `json:"commonMetadata"`
	PostBuild               postBuild          `json:"postBuild"`
	KubeConfig              kubeConfig         `json:"kubeConfig"`

	Decryption         release.Ignored `json:"decryption"`
	DeletionPolicy     release.Ignored `json:"deletionPolicy"`
	DependsOn          release.Ignored `json:"dependsOn"`
	Force              release.Ignored `json:"force"`
	HealthCheckExprs   release.Ignored `json:"healthCheckExprs"`
	HealthChecks       release.Ignored `json:"healthChecks"`
	Ignore             release.Ignored `json:"ignore"`
	Interval           release.Ignored `json:"interval"`
	Prune              release.Ignored `json:"prune"`
	RetryInterval      release.Ignored `json:"retryInterval"`
	ServiceAccountName release.Ignored `json:"serviceAccountName"`
	Suspend            release.Ignored `json:"suspend"`
	Timeout            release.Ignored `json:"timeout"`
	Wait               release.Ignored `json:"wait"`
}

type postBuild struct {
	Substitute     map[string]string `json:"substitute"`
	SubstituteFrom []struct {
		Kind string `json:"kind"`
		Name string `json:"name"`
		// What no file has may be in the cluster, whether or not it is optional.
		Optional release.Ignored `json:"optional"`
	} `json:"substituteFrom"`
	SubstituteStrategy string `json:"substituteStrategy"`
}

// kubeConfig sends the objects to another cluster.
type kubeConfig struct {
	SecretRef    named `json:"secretRef"`
	ConfigMapRef named `json:"configMapRef"`
}

func (k kubeConfig) name() string { return cmp.Or(k.SecretRef.Name, k.ConfigMapRef.Name) }
