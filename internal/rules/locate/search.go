package locate

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// search adds what looks like an image outside the locations.
func (f *finder) search() {
	located := len(f.sites)
	for _, c := range f.containers {
		f.searchVariables(c)
	}
	for _, c := range f.containers {
		f.searchValues(scope{site: c.site(), kind: policy.InArgs}, argumentValues(c.arguments()))
	}
	f.searchAnnotations()
	f.searchPlaceholders()
	outsideContainers := len(f.sites)
	switch {
	case f.Is("", "ConfigMap"):
		f.searchValues(scope{kind: policy.InConfigMaps}, fieldValues(f.Node.Get("data").Fields()))
	case !f.IsKubernetesOwn():
		f.searchMap(f.Node, "", Site{})
	}
	slices.SortStableFunc(f.sites[outsideContainers:], func(a, b Site) int { return a.Node.Line() - b.Node.Line() })
	guesses := slices.DeleteFunc(f.sites[located:], f.isWrongGuess)
	f.sites = f.sites[:located+len(guesses)]
	for i := located; i < len(f.sites); i++ {
		if site := &f.sites[i]; site.Suspicion != nil && f.isDiscovered(site.Suspicion.Discovery) {
			site.Suspicion = nil
		}
	}
}

func (f *finder) isDiscovered(kind policy.Discovery) bool {
	return kind != "" && f.Policy.Discovers(kind)
}

// isWrongGuess also covers a suspect that the run has no use for.
func (f *finder) isWrongGuess(site Site) bool {
	// A location found it, in a container that the search did.
	if site.Suspicion == nil {
		return false
	}
	isPartial := site.Form == guess.Repository || site.group != nil && site.Suspicion.Discovery == policy.InCustomResources
	switch {
	case !f.wantsSuspects && !f.isDiscovered(site.Suspicion.Discovery):
		return true
	// The registry that completes such a name is a site of its own.
	case f.hasGeneralRegistry && isPartial && !imageref.HasHost(site.Reference):
		return true
	}
	return f.Policy.CanExemptFromDiscover() && f.IsExempt(policy.FromDiscover, site.Container)
}

// searchVariables finds the images that a located container passes on in its environment.
func (f *finder) searchVariables(c container) {
	variables := c.node.Get("env").Items()
	for _, variable := range variables {
		if names, ok := f.variableGroup(c, variable.TextOf(variableNameKey)); ok {
			site := c.site()
			site.Suspicion = &Suspicion{Discovery: policy.InEnv, Location: f.variablesEntry(site, names)}
			f.addVariableGroup(site, c, &policy.Location{Env: policy.Env{Parts: &names}})
		}
	}
	f.searchValues(scope{site: c.site(), kind: policy.InEnv}, variableValues(variables))
}

// variableGroup returns X_IMAGE_TAG and the other variables that go with X_IMAGE_REPOSITORY, if name is one.
func (f *finder) variableGroup(c container, name string) (names policy.Parts[string], ok bool) {
	prefix, ok := strings.CutSuffix(name, "IMAGE_REPOSITORY")
	if !ok || prefix != "" && !strings.HasSuffix(prefix, "_") {
		return names, false
	}
	prefix += "IMAGE_"
	names = policy.Parts[string]{policy.RepositoryPart: name, policy.TagPart: prefix + "TAG", policy.DigestPart: prefix + "DIGEST"}
	for part, suffix := range map[policy.Part]string{policy.RegistryPart: "REGISTRY", policy.PullPolicyPart: "PULL_POLICY"} {
		if f.variable(c, prefix+suffix) != nil {
			names[part] = prefix + suffix
		}
	}
	return names, f.variable(c, prefix+"TAG") != nil || f.variable(c, prefix+"DIGEST") != nil
}

// searchAnnotations finds the sidecars that the annotations of a pod ask an injector for.
func (f *finder) searchAnnotations() {
	var previous *Pod
	for _, c := range f.containers {
		if c.pod != nil && c.pod != previous && c.pod.spec.Key() == "spec" {
			f.searchInjected(c.pod.spec.Parent().Get("metadata"))
		}
		previous = c.pod
	}
}

func (f *finder) searchInjected(metadata *yamledit.Node) {
	annotations := metadata.Get("annotations").Fields()
	injected := slices.DeleteFunc(annotations, func(n *yamledit.Node) bool { return !guess.IsInjected(n.Key()) })
	f.searchValues(scope{kind: policy.Everywhere}, fieldValues(injected))
}
