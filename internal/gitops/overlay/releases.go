package overlay

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/gitops/flux"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
)

// kinds returns those of release as an overlay sees them. Its patches reach only what Flux deploys.
func (t *tree) kinds() release.Kinds {
	kinds := slices.Clone(gitops.Kinds)
	for i := range kinds {
		switch kind := &kinds[i]; kind.ReleaseKind {
		case flux.HelmReleaseKind.ReleaseKind:
			kind.Read = readChart
		case flux.KustomizationKind.ReleaseKind:
			kind.Read = t.readBuild
		case flux.InstanceKind.ReleaseKind:
		default:
			kind.Read, kind.IsOutOfScope = nil, true
			kind.WhyNotRendered = "deploys objects that this overlay does not reach; " +
				"give them an overlay or pinfloat's plugin of their own, and judge them with pinfloat check"
		}
	}
	return kinds
}

// placeOf keeps equal releases in two places apart, since each needs patches. One that deploys itself has one place.
func placeOf(found release.Found) string {
	place, _, _ := strings.Cut(found.Scope.Lineage, "/"+found.Step())
	return strings.TrimSuffix(place, "/")
}

// chart is a HelmRelease whose postRenderers will carry the filter's edits.
type chart struct {
	*flux.HelmRelease
	place    string
	rendered *flux.Rendered
}

func readChart(found release.Found) (release.Release, error) {
	read, err := flux.ReadHelmRelease(found)
	return &chart{HelmRelease: read, place: placeOf(found)}, err
}

func (c *chart) Identity() string { return c.HelmRelease.Identity() + c.place }

func (c *chart) Render(ctx context.Context, renderer *release.Renderer) (_ []run.Part, err error) {
	if c.rendered, err = c.RenderChart(ctx, renderer); err != nil {
		return nil, err
	}
	return asPatched(c.rendered.Parts())
}

func asPatched(parts []run.Part, err error) ([]run.Part, error) {
	for i := range parts {
		parts[i].Bypass = nil
	}
	return parts, err
}

// build is a Kustomization whose patches will carry the filter's edits, or the root.
type build struct {
	*flux.Kustomization
	tree   *tree
	place  string
	isRoot bool

	settings kustomize.Build
	// built is kustomize's output, before postBuild.
	built []byte
	// images are those of its kustomization and its spec together. They are known once its part is loaded.
	images []types.Image
	// listsOverlay is set for a root that has the component already.
	listsOverlay bool
}

func (t *tree) readBuild(found release.Found) (_ release.Release, err error) {
	b := &build{tree: t, place: placeOf(found), isRoot: t.owner != nil && found.Host == ""}
	read := flux.ReadKustomization
	if b.isRoot && !t.isComponent {
		read = flux.ReadWithoutSource
	}
	b.Kustomization, err = read(found)
	return b, err
}

func (b *build) Identity() string { return b.Kustomization.Identity() + b.place }

func (b *build) Render(ctx context.Context, renderer *release.Renderer) ([]run.Part, error) {
	t := b.tree
	folder, err := b.open(ctx, renderer)
	if err != nil {
		return nil, err
	}
	// This is the root once more.
	if !b.isRoot && folder.Dir() == t.folder.Dir() && t.isComponent {
		return nil, nil
	}
	b.settings = b.Build(folder)
	// Without an owner, a wrapper may be for kubectl or Argo CD.
	b.settings.AsFlux = !b.isRoot || t.isComponent || t.owner != nil
	b.settings.Files = t.withoutPatches()
	b.built, err = renderer.Kustomize(ctx, edited(b.settings, func(k *types.Kustomization) {
		b.listsOverlay = b.isRoot && b.placeOfOverlay(k) >= 0
	}))
	if err != nil {
		return nil, err
	}
	isListed := slices.Contains(renderer.Deployed, filepath.Join(t.dir, kustomize.FileName))
	if t.isComponent && isListed && !b.listsOverlay {
		return nil, fmt.Errorf("its build lists the component %s in a place where the patches do not fit; "+
			"take that entry out, and run this command again to see where it goes", folder.Shorten(t.dir))
	}
	return asPatched(b.Parts(b.built, renderer))
}

func (b *build) open(ctx context.Context, renderer *release.Renderer) (folder source.Folder, err error) {
	t := b.tree
	switch {
	case b.isRoot && !t.isComponent:
		return t.folder.At(t.dir), nil
	case b.isRoot && t.owner == nil:
		folder, err = flux.AsBootstrapped(t.folder)
	default:
		folder, err = b.Open(ctx, renderer)
	}
	switch {
	case err != nil || !t.isComponent:
		return folder, err
	case files.IsWithin(t.dir, folder.Dir()) && kustomize.FileIn(folder) == "":
		return folder, fmt.Errorf("the component is inside %s, which has no kustomization, so Flux would take it for "+
			"a resource and fail; give the component a folder outside that one", folder.Path("."))
	case !b.isRoot:
		return folder, nil
	case !folder.IsCheckout():
		return folder, fmt.Errorf("its source is not the working tree alone, so it would lack the component; " +
			"run this command on the branch that it follows, or on the folder of a Kustomization further down")
	}
	if err := folder.CheckPlanned(filepath.Join(t.dir, kustomize.FileName)); err != nil {
		return folder, fmt.Errorf("%w; give the component a folder that Flux gets, such as one beside %s",
			err, folder.Path("."))
	}
	return folder, nil
}

// edited returns a build with one more change to its kustomization, after those of Flux.
func edited(settings kustomize.Build, change func(*types.Kustomization)) kustomize.Build {
	first := settings.Edit
	settings.Edit = func(k *types.Kustomization) error {
		err := first(k)
		change(k)
		return err
	}
	return settings
}

// placeOfOverlay returns its index among a kustomization's components, or -1.
func (b *build) placeOfOverlay(k *types.Kustomization) int {
	return slices.IndexFunc(k.Components, func(name string) bool {
		return filepath.Join(b.settings.Folder.Dir(), name) == b.tree.dir
	})
}
