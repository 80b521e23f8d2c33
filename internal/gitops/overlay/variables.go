package overlay

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/gitops/flux"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
)

// postBuild runs after all patches, so a patch meets ${TAG} and not its value.

// withVariables makes an edit of a substituted text in the text as it is written. A line
// keeps its variables unless the edit changes what they give. Then it is written out.
func (p *patched) withVariables(written, before, after string) string {
	if written == before {
		return after
	}
	lines, old, edited := strings.Split(written, "\n"), strings.Split(before, "\n"), strings.Split(after, "\n")
	if len(lines) != len(old) || len(old) != len(edited) {
		lines, old, edited = []string{written}, []string{before}, []string{after}
	}
	for i := range lines {
		if line, isMade := withWordsReplaced(lines[i], old[i], edited[i]); isMade {
			lines[i] = line
			continue
		}
		p.testVariablesIn(lines[i])
		lines[i] = strings.ReplaceAll(edited[i], "$", "$$")
	}
	return strings.Join(lines, "\n")
}

// withWordsReplaced fails unless each word that the edit changes stands in the written line just so.
func withWordsReplaced(written, before, after string) (_ string, isMade bool) {
	if before == after {
		return written, true
	}
	word := regexp.MustCompile(`(?:\$\{[^}]*\}|[^\s"',;=])+`)
	old, edited := word.FindAllString(before, -1), word.FindAllString(after, -1)
	if len(old) != len(edited) {
		return "", false
	}
	// The same word may stand twice, and be edited once.
	replacements := map[string][]string{}
	for i := range old {
		replacements[old[i]] = append(replacements[old[i]], edited[i])
	}
	line := word.ReplaceAllStringFunc(written, func(own string) string {
		if next := replacements[own]; len(next) > 0 {
			replacements[own] = next[1:]
			return next[0]
		}
		return own
	})
	for own, left := range replacements {
		if slices.ContainsFunc(left, func(other string) bool { return other != own }) {
			return "", false
		}
	}
	return line, true
}

// testVariablesIn makes the host stop once a variable in a text of the object gives something else.
// Otherwise a value that is written out would cover the new one.
func (p *patched) testVariablesIn(text string) {
	if p.part.build == nil || !p.part.build.Variables.Apply {
		return
	}
	for _, name := range flux.VariablesIn(text) {
		if why := p.part.testVariable(name); why != "" {
			p.part.refuse("the policy changes what the postBuild variable %s gives in %s %s, and %s",
				name, p.Kind, p.Name, why)
		}
	}
}

// refuseGuessedImages reports a container whose image is not known, since no Kustomization is.
func (p *part) refuseGuessedImages() {
	if !p.build.Variables.AreGuessed {
		return
	}
	for _, o := range p.Inputs[0].Objects(p.Namespace, manifest.Placeholder) {
		for _, list := range locate.OutlineOf(o, p.run.Policy).ContainerLists {
			for _, container := range list.Items() {
				if strings.Contains(container.TextOf("image"), manifest.Placeholder) {
					p.refuse("an image of %s %s holds a variable without a value; write it out, or if it is for "+
						"Flux's postBuild, use --component on the cluster's folder", o.Kind, o.Name)
				}
			}
		}
	}
}

// testVariable tests each place that could set it, down to the one that does. It says why it cannot, and what to do.
func (p *part) testVariable(name string) (why string) {
	variables, own := p.build.Variables, p.carrier()
	if p.parent == nil && p.owner != nil {
		own = p.deployed(p.owner.Object)
	}
	if own == nil {
		return "no patch can test that variable, since the overlay does not reach the Kustomization that sets it; " +
			"write the image out, or use --component on a folder with a kustomization that lists that Kustomization"
	}
	test := func(holder *patched, value *yamledit.Node) (isSet bool) {
		if !holder.probed[holder.pointer(value)] {
			holder.test(value)
			holder.testVariablesIn(value.Text())
		}
		return value.Exists()
	}
	postBuild := own.Node.Get("spec", "postBuild")
	if test(own, postBuild.Get("substitute", name)) {
		return ""
	}
	test(own, postBuild.Get("substituteFrom"))
	const cure = "; set it under the Kustomization's postBuild.substitute"
	for _, configMap := range slices.Backward(variables.ConfigMaps) {
		holder := p.deployed(configMap)
		if holder == nil {
			return "no patch can test it in the ConfigMap " + configMap.Name +
				", which the overlay does not reach" + cure
		}
		if test(holder, holder.Node.Get("data", name)) {
			return ""
		}
	}
	if variables.Missing != nil {
		return strings.Join(variables.Missing, " or ") + " may set it, which no patch can test" + cure
	}
	return ""
}

// deployed returns an object of the tree that patches reach, or nil. It prefers the part's own, and those above it.
func (p *part) deployed(wanted *manifest.Object) *patched {
	isWanted := func(o *manifest.Object) bool {
		return o != nil && o.Is(wanted.Group, wanted.Kind) && o.Name == wanted.Name &&
			release.MayBeOneNamespace(o.Namespace, wanted.Namespace)
	}
	var above []*part
	for upper := p; upper != nil; upper = upper.parent {
		above = append(above, upper)
	}
	for _, other := range append(above, p.parts...) {
		if !slices.ContainsFunc(other.Inputs[0].Objects(other.Namespace, wanted.Name), isWanted) {
			continue
		}
		for _, one := range other.load() {
			if isWanted(one.before) && !one.isOutOfReach {
				return one
			}
		}
	}
	return nil
}
