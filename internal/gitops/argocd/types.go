package argocd

import (
	"encoding/json"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/pinfloat/pinfloat/internal/gitops/release"
)

// applicationSpec is the part of an Application's spec that decides what is rendered.
// A source stays as data until the overrides in its folder are known.
type applicationSpec struct {
	Project     string `json:"project"`
	Destination struct {
		Namespace string `json:"namespace"`
	} `json:"destination"`
	Source         sourceData   `json:"source"`
	Sources        []sourceData `json:"sources"`
	SourceHydrator struct {
		DrySource sourceData `json:"drySource"`
	} `json:"sourceHydrator"`
}

type sourceData = map[string]any

// location is the part of a source that no override can change.
type location struct {
	RepoURL        string `json:"repoURL"`
	Path           string `json:"path"`
	Chart          string `json:"chart"`
	TargetRevision string `json:"targetRevision"`
	TagPrefix      string `json:"tagPrefix"`
	Ref            string `json:"ref"`
}

type sourceSpec struct {
	location
	Name      release.Ignored   `json:"name"`
	Helm      helmSettings      `json:"helm,omitzero"`
	Kustomize kustomizeSettings `json:"kustomize,omitzero"`
	Directory directorySettings `json:"directory,omitzero"`
	Plugin    *pluginSettings   `json:"plugin"`
}

type helmSettings struct {
	ReleaseName             string          `json:"releaseName,omitempty"`
	Namespace               string          `json:"namespace,omitempty"`
	ValueFiles              []string        `json:"valueFiles,omitempty"`
	IgnoreMissingValueFiles bool            `json:"ignoreMissingValueFiles,omitempty"`
	Values                  string          `json:"values,omitempty"`
	ValuesObject            *release.Values `json:"valuesObject,omitempty"`
	Parameters              []struct {
		Name        string `json:"name"`
		Value       string `json:"value"`
		ForceString bool   `json:"forceString"`
	} `json:"parameters,omitempty"`
	FileParameters []struct {
		Name string `json:"name"`
		Path string `json:"path"`
	} `json:"fileParameters,omitempty"`
	SkipCRDs             bool `json:"skipCrds,omitempty"`
	SkipTests            bool `json:"skipTests,omitempty"`
	SkipSchemaValidation bool `json:"skipSchemaValidation,omitempty"`
	clusterSettings
	Version         release.Ignored `json:"version,omitzero"`
	PassCredentials release.Ignored `json:"passCredentials,omitzero"`
}

type clusterSettings struct {
	KubeVersion string   `json:"kubeVersion,omitempty"`
	APIVersions []string `json:"apiVersions,omitempty"`
}

type kustomizeSettings struct {
	NamePrefix string   `json:"namePrefix,omitempty"`
	NameSuffix string   `json:"nameSuffix,omitempty"`
	Namespace  string   `json:"namespace,omitempty"`
	Images     []string `json:"images,omitempty"`
	Replicas   []struct {
		Name  string      `json:"name"`
		Count json.Number `json:"count"`
	} `json:"replicas,omitempty"`
	CommonLabels              map[string]string `json:"commonLabels,omitempty"`
	ForceCommonLabels         bool              `json:"forceCommonLabels,omitempty"`
	LabelWithoutSelector      bool              `json:"labelWithoutSelector,omitempty"`
	LabelIncludeTemplates     bool              `json:"labelIncludeTemplates,omitempty"`
	CommonAnnotations         map[string]string `json:"commonAnnotations,omitempty"`
	ForceCommonAnnotations    bool              `json:"forceCommonAnnotations,omitempty"`
	CommonAnnotationsEnvsubst bool              `json:"commonAnnotationsEnvsubst,omitempty"`
	Patches                   []types.Patch     `json:"patches,omitempty"`
	Components                []string          `json:"components,omitempty"`
	IgnoreMissingComponents   bool              `json:"ignoreMissingComponents,omitempty"`
	clusterSettings
	Version release.Ignored `json:"version,omitzero"`
}

type directorySettings struct {
	Recurse bool   `json:"recurse,omitempty"`
	Include string `json:"include,omitempty"`
	Exclude string `json:"exclude,omitempty"`
	// A Jsonnet file is refused when it is met, and without one these have no effect.
	Jsonnet release.Ignored `json:"jsonnet,omitzero"`
}

type pluginSettings struct {
	Name string `json:"name"`
	Env  []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"env"`
	Parameters []given `json:"parameters"`
}

// isStated is false for a block that has only empty settings, which Argo CD drops.
func isStated[T any](settings T) bool {
	text, err := json.Marshal(settings)
	return err != nil || string(text) != "{}"
}
