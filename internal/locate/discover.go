package locate

import (
	"fmt"
	"strings"

	"github.com/gobwas/glob"

	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/yamledit"
)

// discover adds what looks like an image in one kind of place: as sites if the
// policy asks for that, else as suspects.
func (f *finder) discover(kind policy.Discovery, asLocations bool) {
	start := func(site Site) Site {
		if !asLocations {
			site.Suspected = kind
		}
		return site
	}
	if kind == policy.InConfigMaps && f.Is("", "ConfigMap") {
		for _, value := range f.Node.Get("data").Fields() {
			f.addSuspects(start(Site{}), value, value.Key(), 0, "")
		}
	}
	for _, c := range f.containers {
		if kind == policy.InEnv {
			f.discoverVariables(start(c.site()), c)
		}
		if kind == policy.InArgs {
			for _, arg := range c.arguments() {
				f.addSuspects(start(c.site()), arg.node, arg.flag, arg.valueStart, "arg")
			}
		}
	}
}

func (f *finder) discoverVariables(site Site, c container) {
	variables := c.node.Get("env").Items()
	for _, variable := range variables {
		prefix, ok := strings.CutSuffix(variable.TextOf(variableNameKey), "IMAGE_REPOSITORY")
		if !ok || prefix != "" && !strings.HasSuffix(prefix, "_") {
			continue
		}
		prefix += "IMAGE_"
		if f.variable(c, prefix+"TAG") == nil && f.variable(c, prefix+"DIGEST") == nil {
			continue
		}
		names := policy.Parts[string]{policy.RepositoryPart: prefix + "REPOSITORY", policy.TagPart: prefix + "TAG", policy.DigestPart: prefix + "DIGEST"}
		for part, suffix := range map[policy.Part]string{policy.RegistryPart: "REGISTRY", policy.PullPolicyPart: "PULL_POLICY"} {
			if f.variable(c, prefix+suffix) != nil {
				names[part] = prefix + suffix
			}
		}
		site.Suggestion = suggestGroup(names)
		f.addVariableGroup(site, c, &policy.Location{Env: policy.Env{Parts: &names}})
	}
	for _, variable := range variables {
		f.addSuspects(site, variable.Get("value"), variable.TextOf(variableNameKey), 0, "env")
	}
}

// suggestGroup is empty for variables that a location cannot name.
func suggestGroup(names policy.Parts[string]) string {
	var fields []string
	for part, name := range names {
		if strings.ContainsAny(name, policy.NotInPartVariables) {
			return ""
		}
		if name != "" {
			fields = append(fields, fmt.Sprintf("%s: %s", policy.Part(part), yamledit.Quote(name)))
		}
	}
	return "env: {" + strings.Join(fields, ", ") + "}"
}

// addSuspects adds the references in n. form is the location that would cover
// n by its name, were n one whole reference from valueStart on.
func (f *finder) addSuspects(site Site, n *yamledit.Node, name string, valueStart int, form string) {
	first := len(f.sites)
	f.addText(site, n, name)
	for i := first; i < len(f.sites) && site.Suspected != ""; i++ {
		found := &f.sites[i]
		// A short flag may have a value stuck to it, as in -pPASSWORD.
		isOnlyAName := form != "arg" || valueStart > 0 || strings.HasPrefix(name, "--") || endsInImage(name)
		if form != "" && name != "" && isOnlyAName && found.Reference == n.Text()[valueStart:] {
			found.Suggestion = form + ": " + yamledit.Quote(glob.QuoteMeta(name))
		} else {
			found.Suggestion = "text: " + yamledit.Quote(f.stablePath(n))
		}
	}
}

// stablePath names list items by their name where they have one, since indexes shift.
func (f *finder) stablePath(n *yamledit.Node) string {
	if n == f.Node {
		return ""
	}
	parent, step := f.stablePath(n.Parent()), n.PathFrom(n.Parent())
	switch name := n.TextOf("name"); {
	case n.Parent().IsList() && name != "":
		step = fmt.Sprintf("[name=%q]", name)
	case n.Parent().IsList():
		step = "[]"
	case parent != "" && !strings.HasPrefix(step, "["):
		step = "." + step
	}
	return parent + step
}
