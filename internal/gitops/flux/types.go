package flux

import (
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
		Digest       string `json:"digest"`
		SemVer       string `json:"semver"`
		SemverFilter string `json:"semverFilter"`
		Tag          string `json:"tag"`
	} `json:"ref"`
	LayerSelector struct {
		MediaType string `json:"mediaType"`
	} `json:"layerSelector"`
	Ignore  string            `json:"ignore"`
	Include []release.Ignored `json:"include"`
}
