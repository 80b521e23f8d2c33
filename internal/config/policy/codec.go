package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// codec reads one shape of value and describes it as a JSON Schema. Loader and
// schema come from the same codecs, so they cannot drift apart.
type codec[V any] struct {
	schema Schema
	read   func(*reader, *yamledit.Node) V
}

// reader collects the faults of one file.
type reader struct {
	file   string
	faults Errors
}

func (r *reader) origin(n *yamledit.Node) Origin { return Origin{r.file, n.Line()} }

func (r *reader) fail(n *yamledit.Node, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if path := n.PathFrom(nil); path != "" {
		message = path + ": " + message
	}
	r.faults = append(r.faults, Error{r.origin(n), message})
}

func (r *reader) wrongShape(n *yamledit.Node, want string) {
	got := "a single value"
	switch {
	case n.IsMap():
		got = "a map"
	case n.IsList():
		got = "a list"
	case n.IsNull():
		got = "nothing"
	}
	r.fail(n, "expected %s, found %s", want, got)
}

// field is one key of a map that is read into a T.
type field[T any] struct {
	name   string
	schema Schema
	read   func(*reader, *yamledit.Node, *T)
	// copy carries the key over when layers merge.
	copy     func(to, from *T)
	required bool
}

func key[T, V any](name, description string, c codec[V], in func(*T) *V) field[T] {
	c.schema.Description = description
	return field[T]{
		name: name, schema: c.schema,
		read: func(r *reader, n *yamledit.Node, into *T) { *in(into) = c.read(r, n) },
		copy: func(to, from *T) { *in(to) = *in(from) },
	}
}

// ignored is a key that is checked but not kept.
func ignored[T, V any](name, description string, c codec[V]) field[T] {
	return key(name, description, c, func(*T) *V { return new(V) })
}

func required[T any](f field[T]) field[T] {
	f.required = true
	return f
}

// object reads a map with known keys. It stores its place through origin, and
// calls finish once every key has been read without fault. Either may be nil.
func object[T any](origin func(*T) *Origin, finish func(*reader, *yamledit.Node, *T), fields ...field[T]) codec[T] {
	schema := Schema{Type: []string{"object"}, Properties: map[string]Schema{}, AdditionalProperties: new(false)}
	var names []string
	for _, f := range fields {
		names = append(names, f.name)
		if schema.Properties[f.name] = f.schema.orNull(); f.required {
			schema.Properties[f.name], schema.Required = f.schema, append(schema.Required, f.name)
		}
	}
	return codec[T]{schema, func(r *reader, n *yamledit.Node) (value T) {
		if !n.IsMap() {
			r.wrongShape(n, "a map")
			return value
		}
		if origin != nil {
			*origin(&value) = r.origin(n)
		}
		before := len(r.faults)
		for _, child := range n.Fields() {
			if i := slices.Index(names, child.Key()); i < 0 {
				r.fail(child, "unknown key %q; %s", child.Key(), textmatch.Nearest(child.Key(), names))
			} else if !child.IsNull() {
				fields[i].read(r, child, &value)
			}
		}
		for _, name := range schema.Required {
			if len(r.faults) == before && n.Get(name).IsNull() {
				r.fail(n, "%s is required", name)
			}
		}
		if finish != nil && len(r.faults) == before {
			finish(r, n, &value)
		}
		return value
	}}
}

// given returns those of keys that n states.
func given(n *yamledit.Node, keys ...string) []string {
	return slices.DeleteFunc(keys, func(name string) bool { return n.Get(name).IsNull() })
}

// exactlyOne fails unless n states one of keys and no other.
func (r *reader) exactlyOne(n *yamledit.Node, keys ...string) {
	all := strings.Join(keys, ", ")
	if stated := given(n, keys...); len(stated) == 0 {
		r.fail(n, "needs one of %s", all)
	} else if len(stated) > 1 {
		r.fail(n.Get(stated[1]), "cannot be in the same entry as %s; give each its own entry", stated[0])
	}
}

func listOf[V any](item codec[V]) codec[[]V] {
	return codec[[]V]{Schema{Type: []string{"array"}, Items: &item.schema},
		func(r *reader, n *yamledit.Node) (values []V) {
			if !n.IsList() {
				r.wrongShape(n, "a list, each entry starting with a dash")
			}
			for _, child := range n.Items() {
				values = append(values, item.read(r, child))
			}
			return values
		}}
}

// The least number of items for oneOrMore.
const (
	mayBeEmpty = 0
	notEmpty   = 1
)

// oneOrMore reads a list, or a single value as a list of one.
func oneOrMore[V any](item codec[V], least int) codec[[]V] {
	list := listOf(item)
	list.schema.MinItems = least
	return codec[[]V]{Schema{AnyOf: []Schema{item.schema, list.schema}}, func(r *reader, n *yamledit.Node) []V {
		if !n.IsList() {
			return []V{item.read(r, n)}
		}
		if len(n.Items()) < least {
			r.fail(n, "the list is empty")
		}
		return list.read(r, n)
	}}
}

// scalarOrMap reads a value that has a short and a long form.
func scalarOrMap[V any](short, long codec[V]) codec[V] {
	return codec[V]{Schema{AnyOf: []Schema{short.schema, long.schema}}, func(r *reader, n *yamledit.Node) V {
		if n.IsMap() {
			return long.read(r, n)
		}
		return short.read(r, n)
	}}
}

// mapOf reads a map whose keys the user chooses.
func mapOf[V any](value codec[V]) codec[map[string]V] {
	schema := Schema{Type: []string{"object"}, PatternProperties: map[string]Schema{"": value.schema.orNull()}}
	return codec[map[string]V]{schema, func(r *reader, n *yamledit.Node) map[string]V {
		if !n.IsMap() {
			r.wrongShape(n, "a map")
		}
		values := map[string]V{}
		for _, child := range n.Fields() {
			if !child.IsNull() {
				values[child.Key()] = value.read(r, child)
			}
		}
		return values
	}}
}

func anyMap() codec[map[string]struct{}] {
	c := mapOf(codec[struct{}]{read: func(*reader, *yamledit.Node) struct{} { return struct{}{} }})
	c.schema.PatternProperties = nil
	return c
}

// convert reads as c does, then changes the value's type.
func convert[V, W any](c codec[V], change func(V) W) codec[W] {
	return codec[W]{c.schema, func(r *reader, n *yamledit.Node) W { return change(c.read(r, n)) }}
}

// placed is convert for a value that keeps its place in the file.
func placed[V, W any](c codec[V], keep func(V, Origin) W) codec[W] {
	return codec[W]{c.schema, func(r *reader, n *yamledit.Node) W { return keep(c.read(r, n), r.origin(n)) }}
}

// Keys lists the top-level keys of a policy.
func Keys() []string { return slices.Sorted(maps.Keys(policyFormat(allKeys).schema.Properties)) }
