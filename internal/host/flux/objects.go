package flux

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

const sourceGroup = "source.toolkit.fluxcd.io"

// Objects holds what a HelmRelease may refer to: sources and ConfigMaps, and never a Secret. Its zero value is empty.
type Objects struct {
	// unread inputs are indexed only once a HelmRelease needs them.
	unread []scope
	byName map[objectName][]candidate
}

type scope struct {
	input     *source.Input
	namespace string
}

type objectName struct{ kind, name string }

type candidate struct {
	*manifest.Object
	input *source.Input
}

// Add takes a stream, and the namespace of its objects that state none.
func (o *Objects) Add(input *source.Input, namespace string) {
	o.unread = append(o.unread, scope{input, namespace})
}

func (o *Objects) index() {
	if o.byName == nil {
		o.byName = map[objectName][]candidate{}
	}
	for _, s := range o.unread {
		for _, object := range s.input.Objects(s.namespace, sourceGroup, "ConfigMap") {
			if object.Group == sourceGroup || object.Is("", "ConfigMap") {
				name := objectName{object.Kind, object.Name}
				o.byName[name] = append(o.byName[name], candidate{object, s.input})
			}
		}
	}
	o.unread = nil
}

var errAbsent = errors.New("is not in the input")

// find prefers an object in the stream near, since two environments may each have one of that name.
func (o *Objects) find(ref reference, near *source.Input) (*manifest.Object, error) {
	o.index()
	found := slices.DeleteFunc(slices.Clone(o.byName[objectName{ref.Kind, ref.Name}]), func(c candidate) bool {
		return !mayBeOneNamespace(c.Namespace, ref.Namespace)
	})
	found = preferring(found, func(c candidate) bool { return c.input == near })
	found = preferring(found, func(c candidate) bool { return c.Namespace == ref.Namespace })
	if len(found) == 0 {
		return nil, fmt.Errorf("%s %w; name the file that has it as one more input", ref, errAbsent)
	}
	for _, other := range found[1:] {
		for _, key := range []string{"spec", "data"} {
			if !reflect.DeepEqual(other.Node.Get(key).Data(), found[0].Node.Get(key).Data()) {
				return nil, fmt.Errorf("%s is in the input twice, with different content; "+
					"give each environment as a file of its own", ref)
			}
		}
	}
	return found[0].Object, nil
}

// mayBeOneNamespace allows for a Flux Kustomization, which gives its namespace to the objects that state none.
func mayBeOneNamespace(one, other string) bool { return one == other || one == "" || other == "" }

// preferring keeps the candidates that are better, if there are any.
func preferring(all []candidate, isBetter func(candidate) bool) []candidate {
	if !slices.ContainsFunc(all, isBetter) {
		return all
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return !isBetter(c) })
}

func (r reference) String() string { return manifest.FullName(r.Kind, r.Namespace, r.Name) }
