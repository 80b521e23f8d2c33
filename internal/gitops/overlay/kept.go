package overlay

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/gitops/flux"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// keepUnrendered gives each HelmRelease that could not be rendered the patches that the overlay on the disk
// has for it. Otherwise an outage of its chart's repository would take its pins away.
func (f *File) keepUnrendered(parts []part) error {
	text, err := f.current()
	if err != nil {
		return err
	}
	var onDisk kustomize.Transformation
	// An overlay that was damaged, as by a merge conflict, is written anew unless something must be kept from it.
	damage := yaml.Unmarshal(text, &onDisk)
	former := map[*part][]kustomize.Patch{&parts[0]: onDisk.Patches}
	for i := range parts {
		p := &parts[i]
		if parent := p.parent; parent != nil {
			if one := parent.releaseAt(p.ID); one != nil {
				former[p] = postRendererIn(operationsOn(one, former[parent]))
			}
		}
		for _, key := range p.unrendered() {
			if damage != nil {
				return fmt.Errorf("%s is damaged, and may hold the patches of the release %s, which is not rendered; "+
					"restore it from Git, or delete it", f.Path, key.Name)
			}
			if one := p.releaseAt(key); one != nil {
				p.keep(one, operationsOn(one, former[p]))
			}
		}
	}
	return nil
}

func (p *part) unrendered() (keys []checks.ReleaseID) {
	for key, rendering := range p.Releases.Renderings {
		if rendering.Fault != "" {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b checks.ReleaseID) int { return a.Line - b.Line })
	return keys
}

// keep leaves a release alone that the overlay has never tied to its chart, as one that was always exempt.
func (p *part) keep(one *patched, former []formerOperation) {
	testsChart := func(o formerOperation) bool { return o.Op == "test" && strings.Contains(o.Path, "/spec/chart") }
	if !slices.ContainsFunc(former, testsChart) {
		return
	}
	// A release whose settings are wrong still has those that were read before the fault.
	settings, _ := flux.ReadSettings(one.Object)
	p.testChart(one, settings)
	if patches := postRendererIn(former); patches != nil {
		one.addPostRenderer(settings, patches)
		p.report(report.ReleaseUncertain, one.Object, "is not rendered, so it keeps the patches that it has in the "+
			"overlay; to drop them, delete the overlay and write it again")
	}
}

// formerOperation is a step of a JSON patch in the overlay on the disk.
type formerOperation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value"`
}

// operationsOn returns what some patches of an overlay do to a HelmRelease.
func operationsOn(release *patched, patches []kustomize.Patch) (operations []formerOperation) {
	wanted := (&patched{Object: release.Object, name: targetName{stem: release.Name}}).target()
	at := slices.IndexFunc(patches, func(p kustomize.Patch) bool { return p.Target != nil && *p.Target == *wanted })
	if at < 0 || yaml.Unmarshal([]byte(patches[at].Patch), &operations) != nil {
		return nil
	}
	return operations
}

// postRendererIn returns what the operations add to a HelmRelease's postRenderers, or nil.
func postRendererIn(operations []formerOperation) postRenderer {
	var entry struct {
		Kustomize kustomize.Transformation `json:"kustomize"`
	}
	for _, operation := range operations {
		if operation.Path == "/spec/postRenderers/-" && json.Unmarshal(operation.Value, &entry) == nil {
			return entry.Kustomize.Patches
		}
	}
	return nil
}
