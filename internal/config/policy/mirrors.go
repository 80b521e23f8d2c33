package policy

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// Lookup says which side of a mirror is asked for digests. Empty means AskMirror.
type Lookup string

// The sides of a mirror.
const (
	AskMirror Lookup = "mirror"
	AskSource Lookup = "source"
)

const (
	// AnyRegistry is the prefix that stands for every host.
	AnyRegistry = "*"
	// RegistryVariable stands for the source's host in a mirror's To.
	RegistryVariable = "{registry}"
)

// Mirror is an entry of mirrors. From is normalised, or AnyRegistry; To is as written.
type Mirror struct {
	Origin     Origin
	From, To   string
	Lookup     Lookup
	PullSecret string
}

func trimSlash(text string) string { return strings.TrimSuffix(text, "/") }

func isPrefix(text string) bool { return imageref.IsRepository(trimSlash(text) + "/a") }

// prefix reads a normalised prefix, or AnyRegistry.
func prefix() codec[string] {
	written := textThat(func(text string) bool { return text == AnyRegistry || isPrefix(text) },
		`a registry or repository prefix, without scheme, tag or wildcard, or "*" alone`)
	return convert(written, func(text string) string {
		if text == AnyRegistry {
			return text
		}
		return imageref.NormalizePrefix(trimSlash(text))
	})
}

func isTarget(text string) bool {
	before, _, hasVariable := strings.Cut(text, RegistryVariable)
	return (!hasVariable || strings.Contains(before, "/")) &&
		isPrefix(strings.Replace(text, RegistryVariable, "a.b", 1))
}

func mirrorFormat() codec[Mirror] {
	target := convert(textThat(isTarget, "a registry or repository prefix, without scheme, tag or wildcard; "+
		"its path may hold {registry} once"), trimSlash)
	secret := textThat(manifest.IsSubdomain, "the name of a Secret")
	return object(func(m *Mirror) *Origin { return &m.Origin }, nil,
		required(key("from",
			`The registry or repository prefix to replace, or "*" for any registry. The longest that fits wins.`,
			prefix(), func(m *Mirror) *string { return &m.From })),
		required(key("to", "What replaces it. {registry} stands for the source's registry.", target,
			func(m *Mirror) *string { return &m.To })),
		key("lookup", "Which side is asked for digests. The default is the mirror.", enum(AskMirror, AskSource),
			func(m *Mirror) *Lookup { return &m.Lookup }),
		key("pullSecret", "A Secret to add to the pull secrets of each pod that pulls from this mirror.", secret,
			func(m *Mirror) *string { return &m.PullSecret }),
	)
}

// AddsPullSecrets reports whether a mirror has a pullSecret.
func (p *Policy) AddsPullSecrets() bool {
	return slices.ContainsFunc(p.Mirrors, func(m Mirror) bool { return m.PullSecret != "" })
}

// Allowed is the value of allowedRegistries.
type Allowed struct {
	Origin Origin
	// Prefixes are normalised, or AnyRegistry.
	Prefixes []string
}

func allowedFormat() codec[*Allowed] {
	list := oneOrMore(prefix(), mayBeEmpty)
	return placed(list, func(prefixes []string, origin Origin) *Allowed {
		return &Allowed{Origin: origin, Prefixes: prefixes}
	})
}
