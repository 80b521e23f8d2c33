package flux

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// kustomization is all that decides what a Flux Kustomization deploys, with what it refers to.
type kustomization struct {
	Spec      kustomizationSpec
	Source    repository
	Variables variables
	// owner holds the labels by which Flux knows the objects. isRoot is set for one that no release deploys.
	owner  map[string]string
	isRoot bool
}

// dataOf reads a field as it reaches the cluster. Flux passes every file through kustomize, and Argo CD does not.
func dataOf(object release.Found, field *yamledit.Node) any {
	if object.Host == pipeline.ArgoCD {
		return field.Data()
	}
	return field.KustomizedData()
}

func ownerLabels(group string, object release.Found) map[string]string {
	labels := map[string]string{group + "/name": object.Name}
	if object.Namespace != "" {
		labels[group+"/namespace"] = object.Namespace
	}
	return labels
}

func readKustomization(object release.Found) (_ release.Release, err error) {
	k := &kustomization{owner: ownerLabels(kustomizeGroup, object), isRoot: object.Host == ""}
	if err := release.DecodeStrict(dataOf(object, object.Node.Get("spec")), &k.Spec); err != nil {
		return nil, err
	}
	find := finderFor(object)
	if k.Source, err = findSource(find, k.Spec.SourceRef, []string{gitRepository, ociRepository}); err != nil {
		return nil, err
	}
	if k.Variables, err = k.Spec.PostBuild.variables(find); err != nil {
		return nil, fmt.Errorf("postBuild: %w", err)
	}
	return k, nil
}

func kustomizationFolders(o *manifest.Object) []string {
	spec := o.Node.Get("spec")
	folder := path.Join("/", spec.TextOf("path"))
	// The top of any other source is most likely that of a tenant's repository.
	if folder == "/" && spec.Get("sourceRef", "name").Text() != bootstrapName {
		return nil
	}
	return []string{folder}
}

func (k *kustomization) Identity() string { return release.HashOf(k) }

// Render returns the Kustomization's one part.
func (k *kustomization) Render(ctx context.Context, renderer *release.Renderer) ([]run.Part, error) {
	found, err := k.Source.open(ctx, renderer)
	if err != nil {
		return nil, err
	}
	if k.Source.IsAssumed && k.isRoot {
		renderer.AddCaveats("no file has the GitRepository " + bootstrapName + ", so it is taken to be the working tree")
	}
	// Flux takes a path that climbs out of its source as one that starts at the top.
	folder, err := found.Root.Enter(found.Root.Path(path.Join("/", k.Spec.Path)))
	if err != nil {
		return nil, err
	}
	edit := func(file *types.Kustomization) error { return k.Spec.edit(file, folder) }
	manifests, err := renderer.Kustomize(ctx, kustomize.Build{Folder: folder, Edit: edit, AsFlux: true})
	if err == nil {
		manifests, err = k.finish(manifests, renderer)
	}
	if err != nil {
		return nil, err
	}
	return []run.Part{{
		Inputs: []streams.Input{streams.NewInput(streams.KustomizationStream, manifests)},
		Host:   pipeline.Flux, Bypass: kustomizationBypass, Cluster: k.Spec.KubeConfig.name(),
	}}, nil
}

// edit changes the folder's kustomization as kustomize-controller does.
func (spec kustomizationSpec) edit(k *types.Kustomization, folder source.Folder) error {
	// This is how Flux keeps kustomize from refusing an empty file.
	if len(k.Resources) == 0 && kustomize.FileIn(folder) != "" {
		k.BuildMetadata = []string{types.OriginAnnotations}
	}
	if len(spec.BuildMetadata) > 0 {
		k.BuildMetadata = spec.BuildMetadata
	}
	k.Namespace = cmp.Or(spec.TargetNamespace, k.Namespace)
	k.NamePrefix = cmp.Or(spec.NamePrefix, k.NamePrefix)
	k.NameSuffix = cmp.Or(spec.NameSuffix, k.NameSuffix)
	for _, patch := range spec.Patches {
		k.Patches = append(k.Patches, types.Patch{Patch: patch.Patch, Target: patch.Target})
	}
	for _, name := range spec.Components {
		if path.IsAbs(name) || strings.ContainsAny(name, ":@") && !folder.Has(name) {
			return fmt.Errorf("components: %s is no relative path, which Flux refuses", name)
		}
		if !spec.IgnoreMissingComponents || folder.Has(name) {
			k.Components = append(k.Components, name)
		}
	}
	for _, image := range spec.Images {
		at := slices.IndexFunc(k.Images, func(own types.Image) bool { return own.Name == image.Name })
		if at < 0 {
			k.Images = append(k.Images, image)
			continue
		}
		own := &k.Images[at]
		if own.NewName = cmp.Or(image.NewName, own.NewName); image.NewTag != "" || image.Digest != "" {
			own.NewTag, own.Digest = image.NewTag, image.Digest
		}
	}
	return nil
}

// finish does to each built object what Flux does after the build.
func (k *kustomization) finish(built []byte, renderer *release.Renderer) (manifests []byte, err error) {
	metadata := k.Spec.CommonMetadata.With(k.owner)
	substitution := newSubstitution(k.Variables)
	for _, document := range yamledit.Split(built) {
		text, err := substitution.apply(document)
		if err == nil {
			text, err = metadata.Set(text)
		}
		if err != nil {
			return nil, err
		}
		manifests = fmt.Appendf(manifests, "---\n%s", text)
	}
	substitution.addCaveats(renderer)
	return manifests, nil
}
