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

// pattern is a regular expression for a text. It holds no dollar sign, which postBuild might take for its own.
func pattern(text string) string { return strings.ReplaceAll(regexp.QuoteMeta(text), `\$`, `\x24`) }

// isGenerated reports a ConfigMap whose name gets its hash only after all patches.
func (p *patched) isGenerated() bool {
	return p.part.chart == nil && p.Is("", "ConfigMap") && withoutHash(p.Name) != p.Name
}

func (p *patched) namePattern() string {
	stem, ending := p.stableName()
	return pattern(stem) + ending
}

// stableName returns the start of the name, and an expression for the rest.
// It allows for a generator's hash. In a chart it allows for a Job or a Pod whose name ends otherwise at each
// upgrade: in the revision, in the time, or for a test in random letters, where that could mean none of the others.
func (p *patched) stableName() (stem, ending string) {
	stem, suffix := splitName(p.Name)
	hasStem := func(other *patched) bool {
		otherStem, _ := splitName(other.Name)
		return other != p && other.Kind == p.Kind && otherStem == stem && !other.isExcluded()
	}
	switch {
	case p.isGenerated():
		return stem, fmt.Sprintf("(-[%s]{%d})?", hashCharacters, hashLength)
	case p.part.chart == nil, suffix == "", !p.Is("batch", "Job") && !p.Is("", "Pod"):
	case slices.ContainsFunc(p.part.objects, hasStem):
	case slices.ContainsFunc(p.HelmHookEvents(), manifest.IsHelmTest):
		return stem, "-[^-]+"
	case strings.Trim(suffix, "0123456789") == "":
		return stem, "-[0-9]+"
	}
	return p.Name, ""
}

// first returns the name or the namespace that an object had in its own file. A target matches that too.
func (p *patched) first(annotation string) string {
	first, _, _ := strings.Cut(p.Node.Get(historyKey, "internal.config.kubernetes.io/"+annotation).Text(), ",")
	return first
}

// statedNamespace is default for an object without one, as it is to kustomize.
func (p *patched) statedNamespace() string { return cmp.Or(p.Metadata.TextOf("namespace"), "default") }

// target says no more than tells the object from the others, since its namespace may be
// another in the cluster. rivals are those that it matches all the same.
func (p *patched) target() (target kustomize.Target, rivals []*patched) {
	target = kustomize.Target{Kind: pattern(p.Kind), Name: p.namePattern()}
	name := regexp.MustCompile("^(" + target.Name + ")$")
	for _, other := range p.part.objects {
		if other != p && other.Kind == p.Kind && !other.isOutOfReach &&
			(name.MatchString(other.Name) || name.MatchString(other.first("previousNames"))) {
			rivals = append(rivals, other)
		}
	}
	narrow := func(field *string, value string, isOther func(*patched) bool) {
		if slices.ContainsFunc(rivals, isOther) {
			*field, rivals = value, slices.DeleteFunc(rivals, isOther)
		}
	}
	narrow(&target.Group, cmp.Or(p.Group, "[^.]*"), func(other *patched) bool { return other.Group != p.Group })
	namespace := p.statedNamespace()
	narrow(&target.Namespace, pattern(namespace), func(other *patched) bool {
		return other.statedNamespace() != namespace && other.first("previousNamespaces") != namespace
	})
	isHook, selector := identityOf(p.Object).isHook, manifest.HelmHook
	if !isHook {
		selector = "!" + selector
	}
	narrow(&target.AnnotationSelector, selector, func(other *patched) bool {
		return identityOf(other.Object).isHook != isHook
	})
	return target, rivals
}

// aimed gives a patch the object as its target. Around it go patches that mark any rivals, and take the marks away.
func (p *patched) aimed(own patch) (patches []patch) {
	const mark, markPath = "pinfloat.dev/overlay", "/metadata/annotations/pinfloat.dev~1overlay"
	var rivals []*patched
	if own.target, rivals = p.target(); len(rivals) == 0 {
		return []patch{own}
	}
	for _, rival := range rivals {
		target, _ := rival.target()
		text := operationsText([]operation{{op: "add", path: markPath, value: "other", mayFail: true}}, rival.advice())
		patches = append(patches, patch{target: target, text: text})
	}
	own.target.AnnotationSelector = strings.TrimPrefix(own.target.AnnotationSelector+",!"+mark, ",")
	text := operationsText([]operation{{op: "remove", path: markPath, mayFail: true}}, p.advice())
	return append(patches, own, patch{target: kustomize.Target{AnnotationSelector: mark}, text: text})
}
