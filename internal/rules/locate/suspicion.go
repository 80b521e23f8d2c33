package locate

import (
	"fmt"
	"strings"

	"github.com/gobwas/glob"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// Suspicion says how a policy can reach an image field that no location covers.
type Suspicion struct {
	// Discovery is the value of discover that covers it, or empty if none does.
	Discovery policy.Discovery
	// Location is nil if no entry of locations can cover it.
	Location Entry
	// IsPossible is set for what may as well be no image. No value of discover covers it.
	IsPossible bool

	// found has the settings that a guess stands among. It is empty where a container's shape gives it away.
	found guess.Found
	// ifPossible gives the entry that covers the image field if it turns out to be only possible. It may be nil.
	ifPossible func() Entry
}

func (f *finder) suspicion(s scope, v value, found guess.Found, discovery policy.Discovery, entry Entry) *Suspicion {
	suspicion := &Suspicion{Discovery: discovery, Location: entry, IsPossible: found.IsPossible, found: found}
	suspicion.ifPossible = func() Entry {
		if entry != nil && v.isFilledBy(found) {
			return entry
		}
		written := v.node.Text()[found.Start:found.End]
		if found.Form == guess.Whole {
			written = imageref.Parse(written).Repository
		}
		return append(f.textEntry(s, v), "holds: "+yamledit.Quote(written))
	}
	return suspicion
}

// Entry is an entry of locations, as one "key: value" of YAML for each key.
type Entry []string

// String writes the entry on one line.
func (e Entry) String() string {
	if e == nil {
		return ""
	}
	return "{" + strings.Join(e, ", ") + "}"
}

// Literal is a glob, as YAML, that matches only text.
func Literal(text string) string { return yamledit.Quote(glob.QuoteMeta(text)) }

// entry selects by container where a location finds the container, since object names differ between releases.
func (f *finder) entry(container string, keys ...string) Entry {
	chosen := "name: " + Literal(f.Name)
	if container != "" {
		chosen = "container: " + Literal(container)
	}
	return append(Entry{selectEntry(f.Kind, chosen)}, keys...)
}

func selectEntry(kind, chosen string) string {
	return fmt.Sprintf("select: {kind: %s, %s}", Literal(kind), chosen)
}

// Select is the select key for just one object, or for one of its containers.
func Select(o *manifest.Object, container string) string {
	chosen := "name: " + Literal(o.Name)
	if container != "" {
		chosen += ", container: " + Literal(container)
	}
	return selectEntry(o.Kind, chosen)
}

// valueEntry covers a whole reference in v. A loose one is not found by the text form.
func (f *finder) valueEntry(s scope, v value, isAllOfValue, isLoose bool) Entry {
	path := yamledit.Quote(f.stablePath(v.node))
	// A short flag may have a value stuck to it, as in -pPASSWORD.
	isFlag := v.start > 0 || strings.HasPrefix(v.name, "--") || strings.HasSuffix(strings.ToLower(v.name), "image")
	isField := v.node.Key() != "" && v.start == 0
	switch {
	case s.kind == policy.InEnv && isAllOfValue && v.name != "":
		return f.entry(s.field.Container, "env: "+Literal(v.name))
	case s.kind == policy.InArgs && isAllOfValue && isFlag:
		return f.entry(s.field.Container, "arg: "+Literal(v.name))
	case isAllOfValue && isField && s.isMap && pullPolicyBeside(v.node) != nil:
		pullPolicy := yamledit.Quote(f.stablePath(pullPolicyBeside(v.node).Node))
		return f.entry("", fmt.Sprintf("path: {image: %s, pullPolicy: %s}", path, pullPolicy), "optional: true")
	case isAllOfValue && isField && (isLoose || s.kind == policy.InCustomResources):
		return f.entry("", "path: "+path, "optional: true")
	case isLoose:
		return nil
	}
	return f.textEntry(s, v)
}

func (f *finder) textEntry(s scope, v value) Entry {
	container := s.field.Container
	if s.kind == policy.InCustomResources {
		container = ""
	}
	return f.entry(container, "text: "+yamledit.Quote(f.stablePath(v.node)))
}

// partsEntry covers an image whose parts are each a value of their own.
func (f *finder) partsEntry(s scope, parts policy.Parts[*value]) Entry {
	var names, paths policy.Parts[string]
	for part, v := range parts {
		if v != nil {
			names[part] = v.name
			paths[part] = f.stablePath(v.node)
		}
	}
	if s.kind == policy.InEnv {
		return f.variablesEntry(s.field, names)
	}
	return f.entry("", "path: "+spellParts(paths), "optional: true")
}

// variablesEntry is nil for variables that a location cannot name.
func (f *finder) variablesEntry(field ImageField, names policy.Parts[string]) Entry {
	if strings.ContainsAny(strings.Join(names[:], ""), policy.NotInPartVariables) {
		return nil
	}
	return f.entry(field.Container, "env: "+spellParts(names))
}

func spellParts(parts policy.Parts[string]) string {
	var keys []string
	for part, text := range parts {
		if text != "" {
			keys = append(keys, fmt.Sprintf("%s: %s", policy.Part(part), yamledit.Quote(text)))
		}
	}
	return "{" + strings.Join(keys, ", ") + "}"
}

// stablePath names list items by their name where they have one, since indexes shift.
func (f *finder) stablePath(n *yamledit.Node) string {
	if n == f.Node {
		return ""
	}
	parent, step := f.stablePath(n.Parent()), n.PathFrom(n.Parent())
	switch {
	case n.Parent().IsList():
		step = itemStep(n, step)
	case parent != "" && !strings.HasPrefix(step, "["):
		step = "." + step
	}
	return parent + step
}

// itemStep stands for every item where the name may not be shown, unless the name
// is what tells an image from other values.
func itemStep(item *yamledit.Node, index string) string {
	name := item.Get("name")
	switch {
	case name.Text() != "" && manifest.CanShow(name):
		return fmt.Sprintf("[name=%q]", name.Text())
	case item.Get("value").IsScalar():
		return index
	}
	return "[]"
}
