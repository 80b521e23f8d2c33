package flux

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// instance is what a FluxInstance of the Flux Operator says of its cluster's repository.
// The controllers that it installs are the operator's own business, as with any other operator.
type instance struct {
	Namespace string
	Sync      *struct {
		Name string `json:"name"`
		Kind string `json:"kind"`
		URL  string `json:"url"`
		Ref  string `json:"ref"`
		Path string `json:"path"`
	} `json:"sync"`
	Kustomize struct {
		Patches []kustomize.Patch `json:"patches"`
	} `json:"kustomize"`
}

func readInstance(object release.Found) (release.Release, error) {
	i := &instance{Namespace: cmp.Or(object.Namespace, bootstrapName)}
	return i, release.Decode(object.Node.Get("spec"), i)
}

func instanceFolders(o *manifest.Object) []string {
	if sync := o.Node.Get("spec", "sync"); sync.Exists() {
		return []string{"/" + sync.TextOf("path")}
	}
	return nil
}

func (i *instance) Identity() string { return release.HashOf(i) }

// Render returns the source and the Kustomization that the operator makes, or nothing without a sync.
func (i *instance) Render(ctx context.Context, _ *release.Renderer) ([]run.Part, error) {
	if i.Sync == nil {
		return nil, nil
	}
	name, refKey := cmp.Or(i.Sync.Name, i.Namespace), "name"
	if i.Sync.Kind == ociRepository {
		refKey = "tag"
	}
	var manifests []byte
	add := func(group, kind string, spec release.Values) {
		// Maps of strings can always be written.
		text, _ := yaml.Marshal(release.Values{
			"apiVersion": group + "/v1", "kind": kind, "spec": spec,
			"metadata": release.Values{"name": name, "namespace": i.Namespace},
		})
		manifests = fmt.Appendf(manifests, "---\n%s", text)
	}
	add(sourceGroup, i.Sync.Kind, release.Values{
		"interval": "1m", "url": i.Sync.URL, "ref": release.Values{refKey: i.Sync.Ref},
	})
	add(kustomizeGroup, "Kustomization", release.Values{
		"interval": "10m", "prune": true, "path": i.Sync.Path,
		"sourceRef": release.Values{"kind": i.Sync.Kind, "name": name},
	})
	manifests, err := kustomize.Transformation{Patches: i.targetedPatches()}.Apply(ctx, manifests)
	if err != nil {
		return nil, fmt.Errorf("kustomize.patches: %w", err)
	}
	inputs := []streams.Input{streams.NewInput(streams.GeneratedStream, manifests)}
	return []run.Part{{Inputs: inputs, Namespace: i.Namespace, Host: pipeline.Flux}}, nil
}

// targetedPatches gives each patch a target, so that one for a controller finds nothing and does not fail.
func (i *instance) targetedPatches() (patches []kustomize.Patch) {
	for _, patch := range i.Kustomize.Patches {
		var own struct {
			Kind     string
			Metadata struct{ Name string }
		}
		if patch.Target == nil && yaml.Unmarshal([]byte(patch.Patch), &own) == nil {
			patch.Target = &kustomize.Target{Kind: own.Kind, Name: regexp.QuoteMeta(own.Metadata.Name)}
		}
		patches = append(patches, patch)
	}
	return patches
}
