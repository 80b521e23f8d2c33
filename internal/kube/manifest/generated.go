package manifest

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// HashSuffixMark is the annotation of an object whose name kustomize will end
// with a hash, after its functions have run.
const HashSuffixMark = "internal.config.kubernetes.io/needsHashSuffix"

// Reference is the kind and name of a ConfigMap or a Secret.
type Reference struct{ Kind, Name string }

// Generated holds the names by which pods refer to objects with that mark.
type Generated map[Reference]bool

// Add keeps o if it has the mark. Pods still use the name from before any prefix was added.
func (g Generated) Add(o *Object) {
	if o.Annotation(HashSuffixMark) != "enabled" {
		return
	}
	g[Reference{o.Kind, o.Name}] = true
	for name := range strings.SplitSeq(o.Annotation("internal.config.kubernetes.io/previousNames"), ",") {
		g[Reference{o.Kind, name}] = true
	}
}

// FirstUse returns the first field of a pod template that names a generated object, or nil.
func (g Generated) FirstUse(template *yamledit.Node) (field *yamledit.Node, used Reference) {
	if len(g) == 0 {
		return nil, used
	}
	for _, text := range template.Get("spec").Scalars(func(text string) bool { return text != "" }) {
		if reference := (Reference{kindNamedBy(text), text.Text()}); g[reference] {
			return text, reference
		}
	}
	return nil, used
}

// kindNamedBy tells by a field's place in a pod spec what it names.
func kindNamedBy(field *yamledit.Node) string {
	holder := field.Parent()
	key := strings.ToLower(holder.Key())
	switch {
	case field.Key() == "secretName":
		return "Secret"
	case field.Key() != "name":
		return ""
	case strings.HasPrefix(key, "configmap"):
		return "ConfigMap"
	case strings.Contains(key, "secret"), holder.Parent().Key() == "imagePullSecrets":
		return "Secret"
	}
	return ""
}
