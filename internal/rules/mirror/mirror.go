// Package mirror maps repositories to their mirrors, and back again for an image that an earlier pass has moved.
package mirror

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// Mirror is a policy.Mirror between two normalised prefixes.
type Mirror struct {
	*policy.Mirror
	from, to string
	// spelling is to as the policy wrote it.
	spelling string
}

func newMirror(entry *policy.Mirror, from string) Mirror {
	host, _, _ := strings.Cut(from, "/")
	spelling := strings.Replace(entry.To, policy.RegistryVariable, imageref.HostInPath(host), 1)
	return Mirror{entry, from, imageref.NormalizePrefix(spelling), spelling}
}

// Table is the mirrors of a policy.
type Table struct {
	named []Mirror
	// anyHost is nil without an entry from "*".
	anyHost *wildcard
}

// NewTable calls knownNames only for a mirror from "*" that drops the host. The hosts of those
// repositories are then the only ones that a mirrored image can be traced back to.
func NewTable(entries []policy.Mirror, knownNames func() []string) Table {
	var all Table
	seen := map[string]bool{}
	for i := range entries {
		entry := &entries[i]
		if seen[entry.From] {
			continue
		}
		seen[entry.From] = true
		if entry.From == policy.AnyRegistry {
			all.anyHost = newWildcard(entry, knownNames)
			continue
		}
		for _, from := range readings(entry.From) {
			all.named = append(all.named, newMirror(entry, from))
		}
	}
	return all
}

// readings returns what a prefix may mean: docker.io/redis is both a namespace and the official image.
func readings(prefix string) []string {
	if name := imageref.Normalize(prefix); strings.Contains(prefix, "/") && name != prefix {
		return []string{prefix, name}
	}
	return []string{prefix}
}

func cutPrefix(name, prefix string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(name, prefix)
	return rest, ok && (rest == "" || rest[0] == '/')
}

// Route is one way to read a repository: the name that it has before mirroring, and the mirror that serves it, if any.
type Route struct {
	Source string
	Mirror *Mirror
	// IsAlreadyMirrored is set if the repository is under the mirror already.
	IsAlreadyMirrored bool
}

// Routes returns the ways to read a normalised repository. A name that is under a mirror already
// has one for each mirror that could have produced it, and a last one that takes it as it is written.
func (m Table) Routes(name string) []Route {
	onward := Route{Source: name}
	longest := 0
	for i := range m.named {
		from := m.named[i].from
		if _, ok := cutPrefix(name, from); ok && len(from) > longest {
			onward.Mirror, longest = &m.named[i], len(from)
		}
	}
	if onward.Mirror == nil && m.anyHost != nil {
		onward.Mirror = m.anyHost.onward(name)
	}
	sources := m.Sources(name)
	for _, r := range sources {
		longest = max(longest, len(r.Mirror.to))
	}
	sources = slices.DeleteFunc(sources, func(r Route) bool { return len(r.Mirror.to) < longest })
	if len(sources) == 0 {
		return []Route{onward}
	}
	return append(sources, Route{Source: name})
}

// Sources returns every name that a mirror would turn into name.
func (m Table) Sources(name string) []Route {
	var routes []Route
	for i := range m.named {
		if r, ok := m.named[i].back(name); ok {
			routes = append(routes, r)
		}
	}
	if m.anyHost != nil {
		routes = append(routes, m.anyHost.sources(name)...)
	}
	return routes
}

// back returns the route by which name came through the mirror, if it did.
func (m *Mirror) back(name string) (Route, bool) {
	rest, ok := cutPrefix(name, m.to)
	if !ok || !strings.Contains(m.from+rest, "/") {
		return Route{}, false
	}
	return Route{imageref.Normalize(m.from + rest), m, true}, true
}

// Below returns a mirror that moves only some of the repositories under a normalised prefix, or nil.
func (m Table) Below(prefix string) *Mirror {
	for i := range m.named {
		if strings.HasPrefix(m.named[i].from, prefix+"/") {
			return &m.named[i]
		}
	}
	return nil
}

// Moves reports whether the route changes the repository.
func (r Route) Moves() bool { return r.Mirror != nil && !r.IsAlreadyMirrored }

// Target is the repository that the cluster pulls from, given the one written.
func (r Route) Target(written string) string {
	if !r.Moves() {
		return written
	}
	return r.Mirror.spelling + strings.TrimPrefix(r.Source, r.Mirror.from)
}

// CheckTarget returns what is wrong with the reference that the route moved an image to.
func (r Route) CheckTarget(final imageref.Ref) error {
	if !imageref.HasHost(final.Repository) && imageref.HasHost(r.Mirror.spelling+"/a") {
		return fmt.Errorf("would be left with only the registry %s, which reads as an image on Docker Hub; "+
			"give to a repository", r.Mirror.spelling)
	}
	return imageref.Check(final.String())
}

// LookupName is the normalised repository to ask for digests.
func (r Route) LookupName(written string) string {
	if r.Mirror != nil && r.Mirror.Lookup == policy.AskSource {
		return r.Source
	}
	return imageref.Normalize(r.Target(written))
}

// SourcesAmong returns the routes by which the mirror from "*" may have brought
// name from the hosts of some other names.
func (m Table) SourcesAmong(name string, others []string) []Route {
	if m.anyHost == nil {
		return nil
	}
	return m.anyHost.fromHosts(name, hostsOf(others))
}

// WithoutMirror returns the routes of an image that stays where it is.
func WithoutMirror(routes []Route) []Route {
	if routes[0].Moves() {
		return []Route{{Source: routes[0].Source}}
	}
	return routes
}

// IsUnder reports whether a normalised repository is under a prefix of a policy.
func IsUnder(name, prefix string) bool {
	return prefix == policy.AnyRegistry || slices.ContainsFunc(readings(prefix), func(reading string) bool {
		_, isUnder := cutPrefix(name, reading)
		return isUnder
	})
}
