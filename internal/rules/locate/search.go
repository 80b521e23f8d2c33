package locate

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// search adds what looks like an image outside the locations.
func (f *finder) search() {
	located := len(f.fields)
	if f.IsSecret() {
		f.searchSecret()
	}
	for _, c := range f.containers {
		f.searchVariables(c)
	}
	for _, c := range f.containers {
		f.searchValues(scope{field: c.field(), kind: policy.InArgs}, "", argumentValues(c.arguments()))
	}
	f.searchAnnotations()
	f.searchPlaceholders()
	outsideContainers := len(f.fields)
	switch {
	case f.Is("", "ConfigMap"):
		f.searchValues(scope{kind: policy.InConfigMaps}, "", fieldValues(f.Node.Get("data").Fields()))
	case !f.IsKubernetesOwn():
		f.searchMap(f.Node, "", scope{})
	}
	slices.SortStableFunc(f.fields[outsideContainers:],
		func(a, b ImageField) int { return a.Node.Line() - b.Node.Line() })
	for i := located; i < len(f.fields); i++ {
		f.fields[i].weighDoubt()
	}
	guesses := slices.DeleteFunc(f.fields[located:], f.isWrongGuess)
	f.fields = f.fields[:located+len(guesses)]
	for i := located; i < len(f.fields); i++ {
		if field := &f.fields[i]; field.Suspicion != nil && f.isDiscovered(field.Suspicion.Discovery) {
			if field.IsDiscovered = true; field.Form == guess.Whole && field.ManagedBy == "" {
				field.Guess = &Guess{suspicion: field.Suspicion}
			}
			field.Suspicion = nil
		}
	}
	if len(guesses) > 0 && len(f.Policy.Images) > 0 {
		f.markTables(guesses)
	}
}

func (f *finder) isDiscovered(kind policy.Discovery) bool {
	return kind != "" && f.Policy.Discovers(kind)
}

// registry tells of a setting that may complete the name of a guess.
func (s *ImageField) registry() guess.Registry {
	if s.Form == guess.Prefix || imageref.HasHost(s.Reference) {
		return guess.NoRegistry
	}
	return s.Suspicion.found.Block.Registry()
}

func (s *ImageField) isPartial() bool { return s.Form == guess.Repository || s.group != nil }

// weighDoubt settles whether a guess is only possible, which is known once the whole object has been searched.
func (s *ImageField) weighDoubt() {
	suspicion := s.Suspicion
	switch {
	case suspicion == nil:
	// An entry for the name alone would give it a second registry.
	case s.registry() >= guess.UnsureRegistry:
		*suspicion = Suspicion{IsPossible: true, found: suspicion.found}
	case suspicion.IsPossible, s.registry() == guess.RegistryElsewhere && s.isPartial():
		suspicion.IsPossible = true
		suspicion.Discovery = ""
		if suspicion.ifPossible != nil {
			suspicion.Location = suspicion.ifPossible()
		}
	}
}

// isWrongGuess reports a guess to drop: one that is exempt, part of another image, or of no use to this run.
func (f *finder) isWrongGuess(field ImageField) bool {
	// The search found the container, and a location of the policy found this image in it.
	if field.Suspicion == nil {
		return false
	}
	switch {
	case field.Suspicion.IsPossible && (!f.wantsSuspects || f.Policy.Severity(report.ImagePossible) == checkid.Off):
		return true
	case !f.wantsSuspects && !f.isDiscovered(field.Suspicion.Discovery):
		return true
	// The registry that completes such a name is an image field of its own.
	case field.registry() == guess.SureRegistry && (field.isPartial() || !strings.ContainsAny(field.Reference, ":@")):
		return true
	}
	return f.Policy.CanExemptFromDiscover() && f.IsExempt(policy.FromDiscover, field.Container)
}

// searchVariables finds the images that a located container passes on in its environment.
func (f *finder) searchVariables(c container) {
	variables := c.node.Get("env").Items()
	for _, variable := range variables {
		if names, ok := f.variableGroup(c, variable.TextOf(variableNameKey)); ok {
			field := c.field()
			field.Suspicion = &Suspicion{
				Discovery: policy.InEnv, Location: f.variablesEntry(field, names),
				found: guess.Found{Name: names[policy.RepositoryPart]},
			}
			f.addVariableGroup(field, c, &policy.Location{Env: policy.Env{Parts: &names}})
		}
	}
	f.searchValues(scope{field: c.field(), kind: policy.InEnv}, "", variableValues(variables))
}

// variableGroup returns X_IMAGE_TAG and the other variables that go with X_IMAGE_REPOSITORY, if name is one.
func (f *finder) variableGroup(c container, name string) (names policy.Parts[string], ok bool) {
	prefix, ok := strings.CutSuffix(name, "IMAGE_REPOSITORY")
	if !ok || prefix != "" && !strings.HasSuffix(prefix, "_") {
		return names, false
	}
	prefix += "IMAGE_"
	names = policy.Parts[string]{
		policy.RepositoryPart: name, policy.TagPart: prefix + "TAG", policy.DigestPart: prefix + "DIGEST",
	}
	for part, suffix := range map[policy.Part]string{
		policy.RegistryPart: "REGISTRY", policy.PullPolicyPart: "PULL_POLICY",
	} {
		if f.variable(c, prefix+suffix) != nil {
			names[part] = prefix + suffix
		}
	}
	// A chart leaves all of them empty for a feature that is off. Kubernetes itself fills in $(NAME).
	isSet := false
	for _, name := range names[:policy.PullPolicyPart] {
		variable := f.variable(c, name)
		if name == "" || variable == nil {
			continue
		}
		text := variable.TextOf("value")
		if guess.HasPlaceholder(text) && !strings.Contains(text, "$(") {
			return names, false
		}
		isSet = isSet || text != "" || variable.Get("valueFrom").Exists()
	}
	return names, isSet && (f.variable(c, prefix+"TAG") != nil || f.variable(c, prefix+"DIGEST") != nil)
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
	f.searchValues(scope{kind: policy.Everywhere}, "", fieldValues(injected))
}
