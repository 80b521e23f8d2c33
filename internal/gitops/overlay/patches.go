package overlay

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/gitops/flux"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// The lists of a release's spec that hand patches down.
const (
	patchesKey       = "patches"
	imagesKey        = "images"
	postRenderersKey = "postRenderers"
)

// patch is an entry of a kustomization's patches. It has a text, or the name of a file.
type patch struct {
	target     kustomize.Target
	text, file string
}

// files returns those of the overlay. The kustomization has the root's own patches, and
// lists a file for each Kustomization below it that needs any, after those above that one.
func (p *part) files() map[string][]byte {
	texts := map[string][]byte{kustomize.FileName: nil}
	own := p.patches()
	var addBelow func(upper *part)
	addBelow = func(upper *part) {
		for _, one := range upper.sorted() {
			if !one.hasOwnFile() {
				continue
			}
			if all := one.all(); all != nil {
				top, text := one.fromRoot(all)
				name := one.fileName(texts)
				texts[name], own = []byte(text), append(own, top.aimed(patch{file: name})...)
			}
			if one.child != nil {
				addBelow(one.child)
			}
		}
	}
	addBelow(p)
	texts[kustomize.FileName] = []byte(p.head + patchesText(own))
	return texts
}

// hasOwnFile reports a Kustomization that no chart leads to.
func (p *patched) hasOwnFile() bool {
	for upper := p.part; upper != nil; upper = upper.parent {
		if upper.build == nil {
			return false
		}
	}
	return p.Is(flux.KustomizationKind.Group, flux.KustomizationKind.Name)
}

func (p *patched) fileName(taken map[string][]byte) string {
	stem := strings.TrimPrefix(p.before.Namespace+"."+p.before.Name, ".")
	stem = regexp.MustCompile(`[^a-z0-9.-]`).ReplaceAllString(stem[:min(len(stem), 200)], "-")
	name := stem + ".yaml"
	for number := 2; ; number++ {
		if _, isTaken := taken[name]; !isTaken {
			return name
		}
		name = stem + "." + strconv.Itoa(number) + ".yaml"
	}
}

// fromRoot wraps operations on a Kustomization in those that hand them down to it.
// top is the root's object that gets them.
func (p *patched) fromRoot(all []operation) (top *patched, text string) {
	text = operationsText(all, p.advice())
	carrier := p.part.carrier()
	if carrier == nil {
		return p, text
	}
	return carrier.fromRoot(carrier.hand(patchesKey, entriesOf(p.aimed(patch{text: text}))))
}

func (p *patched) advice() string {
	name, _ := p.stableName()
	// The advice stands in every test. For a release and for a chart's workload, the path shows what is meant.
	if p.child == nil && p.kept == nil && !p.isGuarded() {
		name = p.Kind + " " + name
	}
	return manifest.OverlayAdvice + " for " + name
}

// hand returns operations that add entries to a list of the release.
func (p *patched) hand(key string, entries []string) []operation {
	p.isCarrier = p.isCarrier || entries != nil
	return p.appendEntries(key, entries)
}

// needsPatches reports a part with any operations, its own or further down.
func (p *part) needsPatches() bool {
	hasAny := func(one *patched) bool { return one.probes != nil || one.edits != nil || one.kept != nil }
	return slices.ContainsFunc(p.objects, hasAny) || slices.ContainsFunc(p.children, (*part).needsPatches)
}

// sorted returns the objects that patches meet, in an order that does not depend on that of the user's files.
func (p *part) sorted() []*patched {
	if !p.needsPatches() {
		return nil
	}
	all := slices.Clone(p.load())
	all = slices.DeleteFunc(all, func(one *patched) bool { return one.isOutOfReach || one.isExcluded() })
	slices.SortStableFunc(all, func(a, b *patched) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return all
}

func (p *patched) isExcluded() bool { return p.part.chart != nil && p.part.chart.IsExcluded(p.Object) }

// workloadKinds are Kubernetes' own. A chart's patches must know each such object.
const workloadKinds = "Pod|Deployment|(Cron)?Job|(Daemon|Stateful|Replica)Set|ReplicationController"

var isWorkload = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(" + workloadKinds + ")$") })

func (p *patched) isGuarded() bool { return p.part.chart != nil && isWorkload().MatchString(p.Kind) }

// knownPath marks a workload of a chart that has a patch. kustomize skips a patch whose target is gone.
// So the last one removes that mark from every workload, and fails on one that lacks it.
const knownPath = "/known"

// patches returns those for the part's objects, apart from the Kustomizations that have files of their own.
func (p *part) patches() (patches []patch) {
	objects := p.sorted()
	for _, one := range objects {
		if one.hasOwnFile() {
			continue
		}
		if one.before != nil && (one.isGuarded() || one.edits != nil) {
			for _, list := range locate.OutlineOf(one.Object, p.run.Policy).ContainerLists {
				one.testContainers(list)
			}
		}
		all := one.all()
		if one.isGuarded() {
			all = append(all, operation{op: "add", path: knownPath, value: 1})
		}
		if all != nil {
			patches = append(patches, one.aimed(patch{text: operationsText(all, one.advice())})...)
		}
	}
	if p.chart == nil || objects == nil {
		return patches
	}
	p.noteHooks()
	return append(patches, patch{
		target: kustomize.Target{Kind: workloadKinds, AnnotationSelector: p.chart.ExcludesIdleHooks()},
		text: operationsText([]operation{{op: "remove", path: knownPath, mayFail: true}},
			manifest.OverlayAdvice+" for a new workload"),
	})
}

// all returns the object's own operations, and then those that hand patches to what it deploys.
func (p *patched) all() []operation {
	all := slices.Concat(p.probes, p.edits)
	p.checkValues(all)
	entries := p.kept
	switch child := p.child; {
	case child == nil:
	case child.chart != nil:
		if own := child.patches(); own != nil {
			entries = map[string][]string{postRenderersKey: {postRendererText(own)}}
		}
	default:
		entries = map[string][]string{patchesKey: entriesOf(child.patches()), imagesKey: child.images}
	}
	for _, key := range []string{patchesKey, imagesKey, postRenderersKey} {
		all = append(all, p.hand(key, entries[key])...)
	}
	if len(all) == 0 {
		return nil
	}
	return all
}

func (p *part) noteHooks() {
	isEditedHook := func(one *patched) bool { return one.edits != nil && one.IsHelmHook() }
	if p.chart.MayLeaveHooks() && slices.ContainsFunc(p.objects, isEditedHook) {
		p.parent.report(report.ReleaseUncertain, p.carrier().before,
			"the overlay patches its hooks, which helm-controller skips in silence before 1.6, and under the gate "+
				"UseHelm3Defaults; state postRenderStrategy: combined to rule that out")
	}
}
