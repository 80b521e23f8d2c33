package overlay

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// kustomize adds a dash and a hash of these to a generated name.
const (
	hashCharacters = "2456789bcdfghkmt"
	hashLength     = 10
)

// withoutHash returns any other name as it is.
func withoutHash(name string) string {
	stem, suffix := splitName(name)
	if len(suffix) == hashLength && strings.Trim(suffix, hashCharacters) == "" {
		return stem
	}
	return name
}

// splitName cuts at the last dash. suffix is empty for a name that has none.
func splitName(name string) (stem, suffix string) {
	if at := strings.LastIndexByte(name, '-'); at > 0 {
		return name[:at], name[at+1:]
	}
	return name, ""
}

// targetName is how a patch finds its object: by stem, followed by what the expression ending matches.
type targetName struct{ stem, ending string }

func (n targetName) pattern() string { return regexp.QuoteMeta(n.stem) + n.ending }

// inFolder allows for a generator's hash, which kustomize adds only after all patches.
func inFolder(o *manifest.Object) targetName {
	if stem := withoutHash(o.Name); stem != o.Name && o.Is("", "ConfigMap") {
		return targetName{stem, fmt.Sprintf("(-[%s]{%d})?", hashCharacters, hashLength)}
	}
	return targetName{stem: o.Name}
}

// inRelease allows for a Job or a Pod whose name ends otherwise at each upgrade: in the release's revision, in
// the time, or for a test in random letters. It does so only where that could mean none of the others.
func inRelease(o *manifest.Object, all []*patched) targetName {
	exact := targetName{stem: o.Name}
	stem, suffix := splitName(o.Name)
	hasStem := func(other *patched) bool {
		otherStem, _ := splitName(other.Name)
		return other.Object != o && other.Kind == o.Kind && otherStem == stem
	}
	switch {
	case suffix == "", !o.Is("batch", "Job") && !o.Is("", "Pod"), slices.ContainsFunc(all, hasStem):
		return exact
	case slices.ContainsFunc(o.HelmHookEvents(), manifest.IsHelmTest):
		return targetName{stem, "-[^-]+"}
	case strings.Trim(suffix, "0123456789") == "":
		return targetName{stem, "-[0-9]+"}
	}
	return exact
}

// target passes over an object that an earlier patch has marked. Without a namespace, it matches in all of them.
func (p *patched) target() *kustomize.Target {
	target := &kustomize.Target{
		Group: p.Group, Kind: regexp.QuoteMeta(p.Kind), Name: p.name.pattern(),
		Namespace: regexp.QuoteMeta(p.Metadata.TextOf("namespace")), AnnotationSelector: "!" + manifest.OverlayMark,
	}
	if p.Annotation(manifest.HelmHook) != "" {
		target.AnnotationSelector += "," + manifest.HelmHook
	}
	return target
}

// sortTargets gives a stable order in which an object is marked before a wider target can match it.
// kustomize also finds an object by the name and namespace that it had before a prefix or a suffix was added.
func sortTargets(all []*patched) {
	narrower := map[*patched]int{}
	for _, p := range all {
		for _, other := range all {
			if other.Kind == p.Kind && strings.Contains(other.name.stem, p.name.stem) &&
				strings.Contains(other.statedNamespace(), p.statedNamespace()) {
				narrower[p]++
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *patched) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(narrower[a], narrower[b]),
			cmp.Compare(a.statedNamespace(), b.statedNamespace()), cmp.Compare(a.name.stem, b.name.stem),
			cmp.Compare(b.Group, a.Group),
			cmp.Compare(b.Annotation(manifest.HelmHook), a.Annotation(manifest.HelmHook)))
	})
}

// statedNamespace is empty for default too, since kustomize takes the two for one.
func (p *patched) statedNamespace() string {
	if namespace := p.Metadata.TextOf("namespace"); namespace != "default" {
		return namespace
	}
	return ""
}
