package overlay

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// patched is an object as the patches will find it, with its operations.
type patched struct {
	*manifest.Object
	*operations
	name targetName
	// before is the object as its host deploys it without the filter's edits. It is nil for a hook that never runs.
	before *manifest.Object
	// postRenderer is set for a HelmRelease whose chart needs patches.
	postRenderer postRenderer
}

// identity tells an object from the others of its part.
type identity struct {
	group, kind, namespace, name string
	isHook                       bool
}

func identityOf(o *manifest.Object) identity {
	return identity{o.Group, o.Kind, o.Metadata.TextOf("namespace"), o.Name, o.Annotation(manifest.HelmHook) != ""}
}

// findEdits gives each object that patches can reach the filter's edits, and reports an edit of any other.
func (p *part) findEdits() {
	reached := map[identity]*patched{}
	for _, o := range p.patchable() {
		one := &patched{Object: o, operations: newOperations(o.Node)}
		p.objects = append(p.objects, one)
		reached[identityOf(o)] = one
	}
	for i, before := range p.before {
		one, isReached := reached[identityOf(before)]
		if !isReached {
			one = &patched{Object: before, operations: newOperations(before.Node)}
		}
		one.before = before
		one.diff(one.Node, before.Node, p.after[i].Node)
		if !isReached && one.edits != nil {
			p.report(report.UnsafeEdit, before, "is in the chart's crds folder, which Flux never patches; "+
				"set what the policy asks for in the chart, or exempt this object")
		}
	}
}

// testImages makes a patch fail when any image of its object changes, since the policy may then ask for
// something else. A text of several lines is tested only if it is edited, as it would stand there whole.
func (p *part) testImages(one *patched) {
	outline := locate.OutlineOf(one.Object, p.policy)
	for _, list := range outline.ContainerLists {
		one.testContainers(list)
	}
	for _, value := range outline.Values {
		isOneLine := !value.IsMap() && !value.IsList() && !strings.Contains(value.Text(), "\n")
		if isOneLine && !one.HidesValue(value) && (p.Flux == nil || p.Flux.UnknownIn(value.Text()) == "") {
			one.test(value)
		}
	}
}

// patches returns one for each object of a guarded kind, and then the guards.
func (p *part) patches() (patches []kustomize.Patch) {
	kinds := workloadKinds(p.policy)
	for _, one := range p.objects {
		if one.probes != nil {
			kinds.add(one.Object)
		}
	}
	guarded := slices.DeleteFunc(slices.Clone(p.objects), func(one *patched) bool { return !kinds.has(one.Object) })
	for _, one := range guarded {
		if one.before != nil {
			p.testImages(one)
		}
		one.name = inFolder(one.Object)
		if p.Flux != nil {
			one.name = inRelease(one.Object, guarded)
		}
		p.refuseSecrets(one)
	}
	sortTargets(guarded)
	for _, one := range guarded {
		all := one.withMessage(advice + one.Kind + " " + one.name.stem + " has changed at ")
		all = append(all, operation{op: "add", path: manifest.OverlayMarkPath, value: "known"})
		patch := kustomize.Patch{Target: one.target(), Patch: operationsText(all)}
		p.refuseUnknowns(one, patch)
		patches = append(patches, patch)
	}
	return append(patches, kinds.guards(p.excluded())...)
}
