package policy

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gobwas/glob"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// scalar reads a single value as it is written, less the spaces around it.
func scalar[V any](parse func(string) (V, error)) codec[V] {
	return codec[V]{Schema{Type: []string{"string", "number", "boolean"}}, func(r *reader, n *yamledit.Node) (value V) {
		if !n.IsScalar() {
			r.wrongShape(n, "a single value")
			return value
		}
		value, err := parse(strings.TrimSpace(n.Text()))
		if err != nil {
			r.fail(n, "%v", err)
		}
		return value
	}}
}

func anyText() codec[string] {
	return scalar(func(text string) (string, error) { return text, nil })
}

var errEmpty = errors.New("the value is empty")

// textThat reads a text that passes valid. want completes "is not ...".
func textThat(valid func(string) bool, want string) codec[string] {
	return scalar(func(text string) (string, error) {
		switch {
		case text == "":
			return "", errEmpty
		case strings.Contains(text, "@") && strings.Contains(text, ":") && !strings.Contains(text, "@sha") &&
			!valid(text):
			// It may be user:password@host.
			return "", fmt.Errorf("the value is not %s; credentials never go in the policy", want)
		case !valid(text):
			return "", fmt.Errorf("%q is not %s", text, want)
		}
		return text, nil
	})
}

// Messages and the starter policy write these in place of what only the user can know.
const (
	UnknownRepository = "registry.example/the-repository"
	UnknownTag        = "its-tag"
)

// filledIn refuses a placeholder that was pasted as it is, since it would end a finding and mend nothing.
func filledIn(text codec[string]) codec[string] {
	return codec[string]{text.schema, func(r *reader, n *yamledit.Node) string {
		value := text.read(r, n)
		if value == UnknownRepository || value == UnknownTag {
			r.fail(n, "%s is a placeholder; put the image's real %s in its place", value, n.Key())
		}
		return value
	}}
}

func someText() codec[string] { return textThat(func(string) bool { return true }, "") }

func enum[V ~string](values ...V) codec[V] {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	c := scalar(func(text string) (V, error) {
		for _, value := range values {
			if strings.EqualFold(text, string(value)) {
				return value, nil
			}
		}
		return "", fmt.Errorf("unknown value %q; %s", text, textmatch.Nearest(text, names))
	})
	c.schema = Schema{Enum: names}
	return c
}

func constant(value string) codec[string] { return enum(value) }

func boolean() codec[bool] {
	c := scalar(func(text string) (bool, error) {
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			return true, nil
		case "false", "no", "off":
			return false, nil
		}
		return false, fmt.Errorf("%q is not true or false", text)
	})
	c.schema = Schema{Type: []string{"boolean"}}
	return c
}

func path() codec[manifest.Path] { return scalar(manifest.ParsePath) }

func patterns() codec[imageref.Patterns] {
	return convert(oneOrMore(scalar(imageref.ParsePattern), notEmpty),
		func(list []imageref.Pattern) imageref.Patterns { return list })
}

func globs(spell func(string) string) codec[manifest.Globs] {
	one := scalar(func(text string) (*glob.Pattern, error) {
		pattern, err := glob.Compile(spell(text))
		if err != nil {
			return nil, fmt.Errorf("malformed glob %q: %w", text, err)
		}
		return pattern, nil
	})
	return convert(oneOrMore(one, notEmpty), func(patterns []*glob.Pattern) manifest.Globs { return patterns })
}

func asWritten(text string) string { return text }

// selectKey is the select key of any entry with a Scope.
func selectKey[T any](scope func(*T) *Scope) field[T] {
	type selector = manifest.Selector
	format := object(nil, nil,
		key("group", `API groups, as globs. The core group is "" or core.`, globs(strings.ToLower),
			func(s *selector) *manifest.Globs { return &s.Group }),
		key("kind", "Kinds, as globs.", globs(strings.ToLower), func(s *selector) *manifest.Globs { return &s.Kind }),
		key("name", "Object names, as globs.", globs(asWritten), func(s *selector) *manifest.Globs { return &s.Name }),
		key("namespace", "Namespaces, as globs. An object without one has that of --namespace.", globs(asWritten),
			func(s *selector) *manifest.Globs { return &s.Namespace }),
		key("container", "Container names, as globs.", globs(asWritten),
			func(s *selector) *manifest.Globs { return &s.Container }),
		key("labels", "Labels that the object must have.", mapOf(globs(asWritten)),
			func(s *selector) *map[string]manifest.Globs { return &s.Labels }),
	)
	return key("select", "Narrows the entry to some objects or containers. All keys that are given must hold.", format,
		func(t *T) *selector { return &scope(t).Select })
}
