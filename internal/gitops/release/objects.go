package release

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// Objects holds the streams whose objects a release may refer to. Its zero value is empty.
type Objects struct {
	inputs []scope
	// byKind is filled as releases ask, so that no other document is parsed.
	byKind map[string]*index
}

type scope struct {
	input     *streams.Input
	namespace string
}

// index holds the objects of one kind in the first few streams, by name.
type index struct {
	streams int
	byName  map[string][]candidate
}

type candidate struct {
	*manifest.Object
	input *streams.Input
}

// Add takes a stream, and the namespace of its objects that state none.
func (o *Objects) Add(input *streams.Input, namespace string) {
	o.inputs = append(o.inputs, scope{input, namespace})
}

func (o *Objects) named(kind, name string) []candidate {
	if o.byKind == nil {
		o.byKind = map[string]*index{}
	}
	if o.byKind[kind] == nil {
		o.byKind[kind] = &index{byName: map[string][]candidate{}}
	}
	own := o.byKind[kind]
	for _, s := range o.inputs[own.streams:] {
		for _, object := range s.input.Objects(s.namespace, kind) {
			if object.Kind == kind {
				own.byName[object.Name] = append(own.byName[object.Name], candidate{object, s.input})
			}
		}
	}
	own.streams = len(o.inputs)
	return slices.Clone(own.byName[name])
}

// ErrAbsent matches the error for an object that no stream has.
var ErrAbsent = errors.New("is not in the input")

// Refer returns an object that the release refers to. It prefers one in the
// release's own stream, since two environments may each have one of that name.
func (f Found) Refer(group, kind, namespace, name string) (*manifest.Object, error) {
	found := slices.DeleteFunc(f.Objects.named(kind, name), func(c candidate) bool {
		return c.Group != group || !MayBeOneNamespace(c.Namespace, namespace)
	})
	found = preferring(found, func(c candidate) bool { return c.input == f.Input })
	found = preferring(found, func(c candidate) bool { return c.Namespace == namespace })
	fullName := manifest.FullName(kind, namespace, name)
	if len(found) == 0 {
		return nil, fmt.Errorf("%s %w; name the file that has it as one more input", fullName, ErrAbsent)
	}
	for _, other := range found[1:] {
		for _, key := range []string{"spec", "data"} {
			if !reflect.DeepEqual(other.Node.Get(key).Data(), found[0].Node.Get(key).Data()) {
				return nil, fmt.Errorf("%s is in the input twice, with different content; "+
					"give each environment as a file of its own", fullName)
			}
		}
	}
	return found[0].Object, nil
}

// MayBeOneNamespace allows for a Flux Kustomization, which gives its namespace to the objects that state none.
func MayBeOneNamespace(one, other string) bool { return one == other || one == "" || other == "" }

// preferring keeps the candidates that are better, if there are any.
func preferring(all []candidate, isBetter func(candidate) bool) []candidate {
	if !slices.ContainsFunc(all, isBetter) {
		return all
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return !isBetter(c) })
}
