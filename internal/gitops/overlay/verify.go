package overlay

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/gitops/flux"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// maxObjectBytes leaves room for an object's status in the 1.5 MiB that etcd takes by default.
const maxObjectBytes = 1_400_000

// delivery is a part, with its release's object as the part above it deploys that under the new patches.
type delivery struct {
	*part
	object *manifest.Object
	// patchedChart is set for a chart, once it is deployed.
	patchedChart *flux.Rendered
	next         []delivery
}

// verifyRoot builds the tree with the new patches, level by level as Flux will, and compares it with the filter's.
func (p *part) verifyRoot() {
	for level := []delivery{{part: p}}; level != nil; {
		parallel.Each(p.ctx, level, func(d *delivery) {
			if err := d.verify(); err != nil && d.ctx.Err() == nil {
				d.refuse("%s", err)
			}
		})
		var next []delivery
		for _, d := range level {
			next = append(next, d.next...)
		}
		level = next
	}
}

func (d *delivery) verify() error {
	if d.objects == nil {
		return nil
	}
	manifests, err := d.deploy()
	if err != nil {
		return fmt.Errorf("the patches do not apply: %s%s", withoutAdvice(err), d.cure())
	}
	got := objectsIn(manifests, d.Namespace)
	// kustomize hashes a generated ConfigMap with its edits, which rolls the pods that use it.
	changesHash := func(one *patched) bool { return one.edits != nil && one.isGenerated() }
	compare := comparison{ignoresHashes: slices.ContainsFunc(d.objects, changesHash)}
	var wanted []*manifest.Object
	for _, one := range d.objects {
		if one.after != nil {
			wanted = append(wanted, one.after)
		}
	}
	twins, err := compare.pair(wanted, got)
	for _, one := range d.objects {
		if one.after != nil && err == nil {
			err = d.verifyObject(one, twins[one.after], compare)
		}
	}
	if err != nil {
		d.next = nil
		return err
	}
	if d.chart != nil {
		return d.verifyAnotherRender()
	}
	return nil
}

// deploy returns what the part gives with the patches that have reached it.
func (d *delivery) deploy() (_ []byte, err error) {
	if d.chart != nil {
		if d.patchedChart, err = d.chart.rendered.As(d.ctx, d.object); err != nil {
			return nil, err
		}
		return d.patchedChart.Deployed()
	}
	k, settings := d.build.Kustomization, d.build.settings
	if d.object != nil {
		if k, err = k.As(d.object); err != nil {
			return nil, err
		}
		settings.Edit = k.Build(settings.Folder).Edit
	} else {
		settings = d.build.withOverlay(settings)
	}
	renderer := d.walk.Renderer()
	built, err := renderer.Kustomize(d.ctx, settings)
	if err != nil {
		return nil, err
	}
	parts, err := k.Parts(built, renderer)
	if err != nil {
		return nil, err
	}
	return parts[0].Inputs[0].Text, nil
}

// withOverlay returns the root's build as it will be, once the user has added the component's line.
func (b *build) withOverlay(settings kustomize.Build) kustomize.Build {
	settings.Files = b.tree.inMemory(b.tree.texts)
	return edited(settings, func(k *types.Kustomization) {
		if b.tree.isComponent && !b.listsOverlay {
			k.Components = append(k.Components, wayTo(b.tree.dir, settings.Folder.Dir()))
		}
	})
}

// cure ends a message about patches that something else has undone.
func (p *part) cure() string {
	switch {
	case p.parent != nil || p.owner == nil && !p.isComponent:
		return "; write what the policy asks for into that object, or exempt it"
	case !p.isComponent:
		return "; the patches and images of the Kustomization " + p.owner.Name + " run after those of the overlay, " +
			"so use --component on the cluster's folder"
	case p.isAbove:
		return "; the root's own patches and images run after the component, so give " + p.folder.Path(".") +
			" a kustomization that lists its files, and run this command again to put the component there"
	}
	return "; the root's own patches and images run after the component, so move them into a component " +
		"that is listed before this one"
}

func (d *delivery) verifyObject(one *patched, got *manifest.Object, compare comparison) error {
	name := manifest.FullName(got.Kind, got.Namespace, got.Name)
	data := got.Node.Data()
	if one.isCarrier {
		if text, _ := json.Marshal(data); len(text) > maxObjectBytes {
			return fmt.Errorf("%s would have %d bytes with its patches, which is more than etcd stores; "+
				"split what it deploys between two Kustomizations, or exempt its largest texts from discover",
				name, len(text))
		}
		if !one.dropHanded(data) {
			return fmt.Errorf("%s would lose the patches or postRenderers that carry its edits, since a later patch "+
				"replaces that list%s", name, d.cure())
		}
		if one.child != nil {
			d.next = append(d.next, delivery{part: one.child, object: got})
		}
	}
	switch path, wanted := compare.firstDifference(one.after.Node.Data(), data); {
	case path == "":
		return nil
	case regexp.MustCompile(`^-?\d{16,}$`).MatchString(wanted):
		return fmt.Errorf("any patch of %s would round the number at %s; put it in quotes", name, path)
	default:
		return fmt.Errorf("patches cannot give what the filter gives: %s would differ at %s%s", name, path, d.cure())
	}
}

// dropHanded takes the overlay's entries out of a release's lists, and reports whether it had any.
func (p *patched) dropHanded(data any) (hadAny bool) {
	object, _ := data.(map[string]any)
	spec, _ := object["spec"].(map[string]any)
	for _, key := range []string{patchesKey, imagesKey, postRenderersKey} {
		list, _ := spec[key].([]any)
		var own []string
		for _, item := range p.after.Node.Get("spec", key).Items() {
			own = append(own, flow(item.Data()))
		}
		rest := slices.DeleteFunc(slices.Clone(list), func(item any) bool { return !slices.Contains(own, flow(item)) })
		if len(rest) < len(list) {
			if hadAny, spec[key] = true, rest; p.after.Node.Get("spec", key).IsNull() {
				delete(spec, key)
			}
		}
	}
	return hadAny
}

// verifyAnotherRender fails if the patches fit only the one render that they were made from. A chart may hold
// random text. Where no file gives the release's namespace, that render has another one.
func (d *delivery) verifyAnotherRender() error {
	if !slices.ContainsFunc(d.objects, func(one *patched) bool { return one.edits != nil || one.isCarrier }) {
		return nil
	}
	settings := *d.patchedChart.HelmRelease
	isUnknown := settings.Namespace == ""
	if isUnknown {
		settings.Namespace = "pinfloat-elsewhere"
	}
	failure := d.fits(&settings)
	switch settings.Namespace = d.chart.Namespace; {
	case failure == nil:
		return nil
	case isUnknown && d.fits(&settings) == nil:
		return fmt.Errorf("its patches depend on its namespace, which no file gives: %s; state the namespace in the "+
			"release, name the file of its Kustomization, or pass --namespace", withoutAdvice(failure))
	}
	return fmt.Errorf("its chart renders something else each time, such as random text, so its patches would never "+
		"apply: %s; give that text or the image in the release's values, or exempt the object", withoutAdvice(failure))
}

func (d *delivery) fits(settings *flux.HelmRelease) error {
	renderer := d.walk.Renderer()
	// The first render has told whether the version of Kubernetes matters.
	renderer.Policy, renderer.IsFresh = nil, true
	rendered, err := settings.RenderChart(d.ctx, renderer)
	if err != nil {
		return err
	}
	objects := objectsIn(slices.Concat(rendered.Patchable...), "")
	for _, one := range d.objects {
		if one.edits == nil || one.isOutOfReach || one.isGuarded() {
			continue
		}
		// kustomize would skip the patch in silence.
		isTarget := func(o *manifest.Object) bool { return o.Kind == one.Kind && o.Name == one.after.Name }
		if !slices.ContainsFunc(objects, isTarget) {
			return errors.New(one.Kind + " " + one.Name + " has another /metadata/name")
		}
	}
	return nil
}

// withoutAdvice is for a failure that a new overlay would have too.
func withoutAdvice(err error) string {
	cause := gitops.Cause(err)
	match := regexp.MustCompile(manifest.OverlayAdvice + ` for ([^/]*)(/[^\s':]*)`).FindStringSubmatch(cause)
	switch {
	case match == nil:
		return strings.ReplaceAll(cause, manifest.OverlayAdvice, "")
	case match[2] == knownPath:
		return "a workload has another /metadata/name"
	}
	return match[1] + " differs at " + match[2]
}
