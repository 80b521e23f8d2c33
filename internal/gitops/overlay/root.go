package overlay

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/gitops/flux"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// The root is the build that the overlay is a part of. That is the build of the user's folder, with the settings of the
// Kustomization that deploys it, if one is known. A folder that holds only a root Kustomization may have been applied
// by hand, so a component then goes into that Kustomization's own build.

// tree is the work on one overlay.
type tree struct {
	*Overlay
	walk gitops.Walk
	// guesses is set if a wrapped folder may be deployed by a Kustomization that is not known.
	guesses bool
	// owner is the root's Kustomization, or nil. isAbove is set where the user's folder holds it, and is not its path.
	owner   *written
	isAbove bool
	root    *build
}

// written is an object with its stream.
type written struct {
	*manifest.Object
	input *streams.Input
}

func kustomizationsIn(inputs ...streams.Input) (found []written) {
	for i := range inputs {
		for _, o := range inputs[i].OfKind("", flux.KustomizationKind.Name) {
			if o.Group == flux.KustomizationKind.Group {
				found = append(found, written{o, &inputs[i]})
			}
		}
	}
	return found
}

// deployerIn returns a Kustomization whose path is the folder or its wrapper, or nil.
func (t *tree) deployerIn(inputs ...streams.Input) *written {
	for _, one := range kustomizationsIn(inputs...) {
		for _, name := range flux.KustomizationKind.Folders(one.Object) {
			if dir := files.RealPath(t.folder.Path(name)); dir == t.folder.Dir() || dir == t.dir && !t.isComponent {
				return &one
			}
		}
	}
	return nil
}

// render returns the results of the walk from the root.
func (t *tree) render(ctx context.Context, namespace string) ([]gitops.Result, error) {
	t.walk.Kinds = t.kinds()
	var own streams.Input
	if t.owner = t.deployerIn(t.walk.Sources...); t.owner == nil || t.isComponent {
		var err error
		if own, err = t.buildWithoutOwner(ctx); err != nil {
			return nil, err
		}
	}
	if t.isComponent && t.owner == nil {
		t.owner = t.deployerIn(own)
	}
	if t.isComponent && t.owner == nil && kustomize.FileIn(t.folder) == "" {
		t.owner = onlyRootIn(own)
		t.isAbove = t.owner != nil
	}
	results, err := t.walkFrom(ctx, own, namespace)
	if err != nil || !t.isComponent || t.owner != nil && (!t.isAbove || t.root != nil && t.root.listsOverlay) {
		return results, err
	}
	// The Flux Operator's chart gives the Kustomization for the cluster's folder, far down the tree.
	for _, result := range results {
		if found := t.deployerIn(result.Inputs...); found != nil && (t.isAbove || flux.HasSettings(found.Object)) {
			t.owner, t.isAbove = found, false
			return t.walkFrom(ctx, own, namespace)
		}
	}
	return results, nil
}

// onlyRootIn returns the one Kustomization of a stream, if all else there only serves it, or else nil.
func onlyRootIn(input streams.Input) *written {
	others := slices.DeleteFunc(input.AllObjects(""), func(o *manifest.Object) bool {
		return strings.HasSuffix(o.Group, ".fluxcd.io") && o.Kind != manifest.HelmReleaseKind ||
			o.Is("", "ConfigMap") || o.Is("", "Namespace") || o.IsSecret()
	})
	if all := kustomizationsIn(input); len(all) == 1 && len(others) == 0 {
		return &all[0]
	}
	return nil
}

// buildWithoutOwner makes the root a build with no settings, and returns its objects.
func (t *tree) buildWithoutOwner(ctx context.Context) (streams.Input, error) {
	t.root = &build{Kustomization: &flux.Kustomization{}, tree: t, isRoot: true}
	if !t.isComponent && t.guesses {
		t.root.Variables = flux.Guessed
	}
	renderer := t.walk.Renderer()
	parts, err := t.root.Render(ctx, renderer)
	if err != nil {
		return streams.Input{}, err
	}
	provenance := streams.Provenance{Built: &streams.Built{Files: renderer.Built}}
	if name := kustomize.FileIn(t.folder); name != "" {
		provenance.Origin = report.Origin{File: t.folder.Path(name), Line: 1}
	}
	return parts[0].Inputs[0].From(provenance), nil
}

// walkFrom takes the objects of the build without an owner.
func (t *tree) walkFrom(ctx context.Context, own streams.Input, namespace string) ([]gitops.Result, error) {
	walk := t.walk
	if t.owner == nil {
		return walk.Render(ctx, []streams.Input{own}, namespace)
	}
	line := t.owner.Node.Line()
	alone := t.owner.input.WithoutDocuments(func(d *yamledit.Document) bool { return !d.HasLine(line) })
	// A stream without a release is the user's own.
	alone = alone.From(streams.Provenance{Origin: t.owner.input.PlaceOf(t.owner.Object), Built: t.owner.input.Built})
	walk.Sources = append(slices.Clip(walk.Sources), own, *t.owner.input)
	results, err := walk.Render(ctx, []streams.Input{alone}, namespace)
	t.root = nil
	for _, result := range results {
		if one, isBuild := result.From.(*build); isBuild && one.isRoot {
			t.root = one
		}
	}
	return results, err
}

// howToList says where the line that lists the component goes.
func (t *tree) howToList() (string, error) {
	folder := t.root.settings.Folder
	line := "  components: [" + scalar(wayTo(t.dir, folder.Dir())) + "]"
	if name := kustomize.FileIn(folder); name != "" && !t.isAbove {
		return fmt.Sprintf("add this line to %s, or add the entry last to its components:\n%s",
			folder.Path(name), line), nil
	}
	if t.owner != nil && t.owner.input.Name != streams.GeneratedStream {
		at := t.owner.input.PlaceOf(t.owner.Object)
		return fmt.Sprintf("add this line to the spec of the Kustomization %s (%s:%d), or add the entry last to "+
			"its components:\n%s", t.owner.Name, at.File, at.Line, line), nil
	}
	resources, err := kustomize.Resources(folder)
	for i := range resources {
		resources[i] = scalar(strings.TrimPrefix(resources[i], "./"))
	}
	return fmt.Sprintf("save these lines as %s, and list any later file of that folder there too:\n"+
		"  resources: [%s]\n%s", filepath.Join(folder.Path("."), kustomize.FileName),
		strings.Join(resources, ", "), line), err
}
