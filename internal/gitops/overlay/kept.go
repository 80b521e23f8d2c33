package overlay

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// former is what the overlay on the disk hands to one release, or has for the root.
type former struct {
	Patches []formerPatch `json:"patches"`
	images  []types.Image
}

type formerPatch struct {
	kustomize.Patch
	Path string `json:"path"`
}

// keepUnrendered gives each release that could not be rendered the patches that the overlay on the disk has for it.
// Otherwise an outage of a chart's repository would take its pins away.
func (all *patching) keepUnrendered() error {
	byLine := func(a, b checks.ReleaseID) int { return a.Line - b.Line }
	for _, p := range all.parts {
		for _, id := range slices.SortedFunc(maps.Keys(p.Releases.Renderings), byLine) {
			if p.Releases.Renderings[id].Fault == "" || !p.isReached() {
				continue
			}
			// A damaged overlay, as by a merge conflict, is written anew unless something must be kept from it.
			above, err := p.former()
			one := p.releaseAt(id)
			if err == nil && one != nil && above.Patches != nil {
				err = one.keep(above)
			}
			if err != nil {
				return fmt.Errorf("%s is damaged, and may hold the patches of the release %s, which is not rendered; "+
					"restore it from Git, or delete it", all.Path, id.Name)
			}
		}
	}
	return nil
}

// former returns the part's patches in the overlay on the disk.
func (p *part) former() (found former, err error) {
	if p.parent != nil {
		if found, err = p.parent.former(); err != nil || found.Patches == nil || p.carrier() == nil {
			return former{}, err
		}
		return p.carrier().handedIn(found)
	}
	if p.onDisk != nil {
		return *p.onDisk, nil
	}
	texts, err := p.current()
	if err == nil {
		err = yaml.Unmarshal(texts[kustomize.FileName], &found)
	}
	for i, one := range found.Patches {
		if one.Path != "" {
			found.Patches[i].Patch.Patch = string(texts[one.Path])
		}
	}
	if err == nil {
		p.onDisk = &found
	}
	return found, err
}

// handedIn returns what some patches of its part add to a release's lists.
func (p *patched) handedIn(above former) (found former, err error) {
	for _, one := range above.Patches {
		target := one.Target
		if target == nil || target.Kind != p.Kind || target.Name != p.namePattern() ||
			target.Namespace != "" && target.Namespace != pattern(p.statedNamespace()) {
			continue
		}
		var operations []struct {
			Op, Path string
			Value    json.RawMessage
		}
		if err := yaml.Unmarshal([]byte(one.Patch.Patch), &operations); err != nil {
			return found, err
		}
		for _, o := range operations {
			_, path, _ := strings.Cut(o.Path, "/")
			if path, isOne := strings.CutSuffix(path, "/-"); o.Op == "add" && err == nil {
				if isOne {
					o.Value = slices.Concat([]byte("["), o.Value, []byte("]"))
				}
				err = found.add(path, o.Value)
			}
		}
	}
	return found, err
}

func (f *former) add(path string, list []byte) (err error) {
	var patches []formerPatch
	var images []types.Image
	var postRenderers []struct{ Kustomize former }
	switch path {
	case "spec/" + patchesKey:
		err = json.Unmarshal(list, &patches)
	case "spec/" + imagesKey:
		err = json.Unmarshal(list, &images)
	case "spec/" + postRenderersKey:
		err = json.Unmarshal(list, &postRenderers)
	}
	for _, entry := range postRenderers {
		patches = append(patches, entry.Kustomize.Patches...)
	}
	f.Patches, f.images = append(f.Patches, patches...), append(f.images, images...)
	return err
}

func (p *patched) keep(above former) error {
	found, err := p.handedIn(above)
	var patches []patch
	for _, one := range found.Patches {
		if one.Target != nil {
			patches = append(patches, patch{target: *one.Target, text: one.Patch.Patch})
		}
	}
	if err != nil || patches == nil {
		return err
	}
	// Those patches were made for the release's values as they are written.
	p.operations, p.after = newOperations(p.Node), p.before
	p.kept = map[string][]string{postRenderersKey: {postRendererText(patches)}}
	if p.Kind != manifest.HelmReleaseKind {
		p.kept = map[string][]string{patchesKey: entriesOf(patches)}
	}
	for _, image := range found.images {
		p.kept[imagesKey] = append(p.kept[imagesKey], imageEntry(image))
	}
	p.part.report(report.ReleaseUncertain, p.before, "is not rendered, so it keeps the patches that it has in the "+
		"overlay; to drop them, delete the overlay and write it again")
	return nil
}
