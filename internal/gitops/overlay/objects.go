package overlay

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
)

// patched is an object as the patches will find it, with its operations.
type patched struct {
	*manifest.Object
	*operations
	part *part
	// before is the object as its host deploys it without the filter's edits, and after with them. built is before
	// as kustomize leaves it, with its variables. All are nil for one that is not deployed, such as an idle hook.
	before, built, after *manifest.Object
	// child is the part that the object deploys, if it is a release.
	child *part
	// kept holds the entries that a release which is not rendered has in the overlay on the disk, by their lists.
	kept map[string][]string
	// isCarrier is set once patches for the child pass through the object.
	isCarrier bool
}

// identity tells an object from the others of its part.
type identity struct {
	group, kind, namespace, name string
	isHook                       bool
}

func identityOf(o *manifest.Object) identity {
	return identity{o.Group, o.Kind, o.Metadata.TextOf("namespace"), o.Name, o.Annotation(manifest.HelmHook) != ""}
}

func objectsIn(manifests []byte, namespace string) []*manifest.Object {
	input := streams.NewInput("", manifests)
	return input.AllObjects(namespace)
}

// load returns the objects that the part's patches will meet, and then any others that it deploys.
func (p *part) load() []*patched {
	if p.objects != nil {
		return p.objects
	}
	before, after := p.Inputs[0].AllObjects(p.Namespace), p.filtered.AllObjects(p.Namespace)
	built, met := before, p.met(before)
	if p.build != nil {
		built = objectsIn(p.build.built, p.Namespace)
	}
	p.objects = []*patched{}
	add := func(o *manifest.Object) *patched {
		one := &patched{Object: o, operations: newOperations(o.Node), part: p}
		p.objects = append(p.objects, one)
		return one
	}
	for _, o := range met {
		add(o)
	}
	for i, at := range counterparts(built, met, p.build != nil) {
		var one *patched
		if at >= 0 {
			one = p.objects[at]
		} else {
			one = add(before[i])
			one.isOutOfReach = true
		}
		one.before, one.built, one.after = before[i], built[i], after[i]
	}
	for _, child := range p.children {
		if one := p.releaseAt(child.ID); one != nil {
			one.child = child
		}
	}
	return p.objects
}

// releaseAt returns nil for a release that no patch reaches.
func (p *part) releaseAt(id checks.ReleaseID) *patched {
	for _, one := range p.load() {
		if one.before != nil && !one.isOutOfReach && one.before.Name == id.Name &&
			checks.IDOf(id.File, one.before) == id {
			return one
		}
	}
	return nil
}

// carrier returns the release's own object, which hands the part its patches, or nil.
func (p *part) carrier() *patched {
	if p.parent == nil {
		return nil
	}
	return p.parent.releaseAt(p.ID)
}

// historyKey holds a copy of an object's annotations during a build, which tell the names that it has had.
const historyKey = "pinfloatHistory"

// met returns the objects as the part's patches will meet them. kustomize applies a namespace, prefixes, labels and
// images after patches, and the root's own patches after a component. So it builds once more without all of those.
func (p *part) met(deployed []*manifest.Object) (objects []*manifest.Object) {
	switch {
	case !p.isReached():
		return nil
	case p.chart != nil:
		for _, stream := range p.chart.rendered.Patchable {
			objects = append(objects, objectsIn(stream, p.Namespace)...)
		}
		return objects
	}
	kinds := map[string]bool{}
	for _, o := range deployed {
		kinds[regexp.QuoteMeta(o.Kind)] = !o.IsCRD()
	}
	maps.DeleteFunc(kinds, func(_ string, isWanted bool) bool { return !isWanted })
	anyKind := strings.Join(slices.Sorted(maps.Keys(kinds)), "|")
	history := types.Patch{
		Target: &types.Selector{ResId: resid.ResId{Gvk: resid.Gvk{Kind: anyKind}}},
		Patch:  "- {op: copy, from: /metadata/annotations, path: /" + historyKey + "}",
	}
	manifests, err := p.walk.Renderer().Kustomize(p.ctx, edited(p.build.settings, func(k *types.Kustomization) {
		p.build.images = k.Images
		if at := p.build.placeOfOverlay(k); at >= 0 {
			k.Components = k.Components[:at]
		}
		//nolint:staticcheck // The library still reads the former names of fields.
		if k.CommonLabels, k.PatchesJson6902 = nil, nil; p.parent == nil {
			k.Patches, k.PatchesStrategicMerge = nil, nil
		}
		k.Patches = append(k.Patches, history)
		k.Namespace, k.NamePrefix, k.NameSuffix, k.Labels, k.CommonAnnotations = "", "", "", nil, nil
		k.Replicas, k.Images, k.Replacements, k.Transformers, k.Validators = nil, nil, nil, nil, nil
	}))
	p.failure = cmp.Or(p.failure, err)
	return objectsIn(manifests, p.Namespace)
}

// counterparts returns, for each deployed object, its index among those that patches meet, or -1.
// A build may have renamed them all since, but it keeps their order.
func counterparts(deployed, met []*manifest.Object, mayRename bool) []int {
	byIdentity, metOfKind, deployedOfKind := map[identity]int{}, map[identity][]int{}, map[identity][]int{}
	kindOf := func(o *manifest.Object) identity { return identity{group: o.Group, kind: o.Kind} }
	for i, o := range met {
		byIdentity[identityOf(o)], metOfKind[kindOf(o)] = i+1, append(metOfKind[kindOf(o)], i)
	}
	found := make([]int, len(deployed))
	for i, o := range deployed {
		found[i], deployedOfKind[kindOf(o)] = byIdentity[identityOf(o)]-1, append(deployedOfKind[kindOf(o)], i)
	}
	for kind, own := range deployedOfKind {
		others := metOfKind[kind]
		if !mayRename || !slices.ContainsFunc(own, func(i int) bool { return found[i] < 0 }) {
			continue
		}
		for _, i := range own {
			// The root's patches may have deleted some.
			for len(others) > len(own) && !strings.Contains(deployed[i].Name, withoutHash(met[others[0]].Name)) {
				others = others[1:]
			}
			if own = own[1:]; len(others) > 0 {
				found[i], others = others[0], others[1:]
			}
		}
	}
	return found
}
