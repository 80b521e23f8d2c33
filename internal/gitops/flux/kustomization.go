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
	"github.com/pinfloat/pinfloat/internal/build/rendercache"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Kustomization is all that decides what a Flux Kustomization deploys, with what it refers to.
// Its zero value is one that has no settings.
type Kustomization struct {
	Spec      kustomizationSpec
	Source    repository
	Variables Variables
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

// ReadKustomization also finds the objects that it refers to.
func ReadKustomization(object release.Found) (*Kustomization, error) {
	k, err := ReadWithoutSource(object)
	if err == nil {
		k.Source, err = findSource(finderFor(object), k.Spec.SourceRef, []string{gitRepository, ociRepository})
	}
	return k, err
}

// ReadWithoutSource is for a Kustomization whose folder is known already.
func ReadWithoutSource(object release.Found) (_ *Kustomization, err error) {
	k := &Kustomization{owner: ownerLabels(kustomizeGroup, object), isRoot: object.Host == ""}
	if err := release.DecodeStrict(dataOf(object, object.Node.Get("spec")), &k.Spec); err != nil {
		return nil, err
	}
	if k.Variables, err = k.Spec.PostBuild.variables(finderFor(object)); err != nil {
		return nil, fmt.Errorf("postBuild: %w", err)
	}
	return k, nil
}

// As returns the Kustomization with the patches and images that its object has after some edits.
func (k *Kustomization) As(edited *manifest.Object) (*Kustomization, error) {
	other := *k
	other.Spec = kustomizationSpec{}
	return &other, release.DecodeStrict(edited.Node.Get("spec").KustomizedData(), &other.Spec)
}

// HasSettings is false if it builds its folder just as the zero value does.
func HasSettings(o *manifest.Object) bool {
	return slices.ContainsFunc([]string{
		"targetNamespace", "namePrefix", "nameSuffix", "patches", "images", "components", "postBuild", "commonMetadata",
	}, func(key string) bool { return o.Node.Get("spec", key).Exists() })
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

// Identity covers what the Kustomization refers to, too.
func (k *Kustomization) Identity() string { return release.HashOf(k) }

// Render returns the Kustomization's one part.
func (k *Kustomization) Render(ctx context.Context, renderer *release.Renderer) ([]run.Part, error) {
	folder, err := k.Open(ctx, renderer)
	if err != nil {
		return nil, err
	}
	built, err := renderer.Kustomize(ctx, k.Build(folder))
	if err != nil {
		return nil, err
	}
	return k.Parts(built, renderer)
}

// Open returns the folder at its path.
func (k *Kustomization) Open(ctx context.Context, renderer *release.Renderer) (source.Folder, error) {
	found, err := k.Source.open(ctx, renderer)
	if err != nil {
		return source.Folder{}, err
	}
	if k.Source.IsAssumed && k.isRoot {
		renderer.AddCaveats("no file has the GitRepository " + bootstrapName +
			", so it is taken to be the working tree")
	}
	// Flux takes a path that climbs out of its source as one that starts at the top.
	return found.Root.Enter(found.Root.Path(path.Join("/", k.Spec.Path)))
}

// Build is that of a folder with its settings.
func (k *Kustomization) Build(folder source.Folder) kustomize.Build {
	edit := func(file *types.Kustomization) error { return k.Spec.edit(file, folder) }
	return kustomize.Build{Folder: folder, Edit: edit, AsFlux: true}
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

// Parts does to each built object what Flux does after the build.
func (k *Kustomization) Parts(built []byte, renderer *release.Renderer) ([]run.Part, error) {
	steps := finalSteps{k.Variables, k.Spec.CommonMetadata.With(k.owner)}
	done, err := rendercache.Get(renderer.Builder.Renders(), rendercache.KeyOf(steps, built),
		func() (finished, error) { return steps.run(built) })
	if err != nil {
		return nil, err
	}
	done.addCaveats(k.Variables, renderer)
	manifests := renderer.Outlined(done.Manifests)
	return []run.Part{{
		Inputs: []streams.Input{streams.NewInput(streams.KustomizationStream, manifests)},
		Host:   pipeline.Flux, Bypass: kustomizationBypass, Cluster: k.Spec.KubeConfig.name(),
	}}, nil
}
