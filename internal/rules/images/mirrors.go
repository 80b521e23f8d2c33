package images

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// mirror is a policy.Mirror between two normalised prefixes.
type mirror struct {
	*policy.Mirror
	from, to string
	// spelling is to as the policy wrote it.
	spelling string
}

func newMirror(entry *policy.Mirror, from string) mirror {
	host, _, _ := strings.Cut(from, "/")
	spelling := strings.Replace(entry.To, policy.RegistryVariable, imageref.HostInPath(host), 1)
	return mirror{entry, from, imageref.NormalizePrefix(spelling), spelling}
}

type mirrors struct {
	named []mirror
	// anyHost is nil without an entry from "*".
	anyHost *wildcard
}

// newMirrors takes the hosts that the policy and the lock file know, for newWildcard.
func newMirrors(entries []policy.Mirror, knownHosts func() []string) mirrors {
	var all mirrors
	seen := map[string]bool{}
	for i := range entries {
		entry := &entries[i]
		if seen[entry.From] {
			continue
		}
		seen[entry.From] = true
		if entry.From == policy.AnyRegistry {
			all.anyHost = newWildcard(entry, knownHosts)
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

// route is one reading of a repository: what it is called before mirroring, and the mirror between.
type route struct {
	source string
	mirror *mirror
	// arrived is set if the repository is under the mirror already.
	arrived bool
}

// routes returns the readings of a normalised repository. One that is under a
// mirror's to already has a reading for each mirror that leads there, and last as written.
func (m mirrors) routes(name string) []route {
	onward := route{source: name}
	longest := 0
	for i := range m.named {
		from := m.named[i].from
		if _, ok := cutPrefix(name, from); ok && len(from) > longest {
			onward.mirror, longest = &m.named[i], len(from)
		}
	}
	if onward.mirror == nil && m.anyHost != nil {
		onward.mirror = m.anyHost.onward(name)
	}
	sources := m.sources(name)
	for _, r := range sources {
		longest = max(longest, len(r.mirror.to))
	}
	sources = slices.DeleteFunc(sources, func(r route) bool { return len(r.mirror.to) < longest })
	if len(sources) == 0 {
		return []route{onward}
	}
	return append(sources, route{source: name})
}

// sources returns every name that a mirror would turn into name.
func (m mirrors) sources(name string) []route {
	var routes []route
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
func (m *mirror) back(name string) (route, bool) {
	rest, ok := cutPrefix(name, m.to)
	if !ok || !strings.Contains(m.from+rest, "/") {
		return route{}, false
	}
	return route{imageref.Normalize(m.from + rest), m, true}, true
}

// below returns a mirror that moves only some of the repositories under a normalised prefix, or nil.
func (m mirrors) below(prefix string) *mirror {
	for i := range m.named {
		if strings.HasPrefix(m.named[i].from, prefix+"/") {
			return &m.named[i]
		}
	}
	return nil
}

// likeliestRoutes narrows an image's readings to those that an earlier pass left proof of.
func (p *Plan) likeliestRoutes(d *decision) []route {
	name := d.written.Name()
	routes := p.mirrors.routes(name)
	if !routes[0].arrived {
		return routes
	}
	proven := slices.Concat(p.mirrors.sources(name), p.annotatedSources(d), []route{{source: name}})
	proven = slices.DeleteFunc(proven, func(r route) bool { return !p.wasResolvedAs(r.source, d) })
	if len(proven) == 0 {
		return routes
	}
	return proven
}

// annotatedSources returns the readings that only the pod's annotation can tell of.
func (p *Plan) annotatedSources(d *decision) []route {
	if p.mirrors.anyHost == nil || !canRoll(d.site) {
		return nil
	}
	entries := strings.Split(rollAnnotation(d.site.Pod).Text(), ",")
	return p.mirrors.anyHost.fromHosts(d.written.Name(), hostsOf(entries))
}

// wasResolvedAs reports whether the image carries the digest or the annotation that the policy gives source.
func (p *Plan) wasResolvedAs(source string, d *decision) bool {
	tag := d.written.WithDigest("").EffectiveTag()
	key := source + ":" + tag
	digest := d.written.Digest
	if digest == "" {
		return canRoll(d.site) && strings.Contains(","+rollAnnotation(d.site.Pod).Text(), ","+key+"@")
	}
	isLocked := p.lock.Entries.Digest(source, tag) == digest || p.lock.Entries.Tracked(source, tag).Digest == digest
	return isLocked || slices.ContainsFunc(p.Policy.Images, func(rule policy.ImageRule) bool {
		return rule.Digest == digest && slices.ContainsFunc(rule.Match, func(pattern imageref.Pattern) bool { return pattern.MatchesName(source) })
	})
}

// moves reports whether the route changes the repository.
func (r route) moves() bool { return r.mirror != nil && !r.arrived }

// target is the repository that the cluster pulls from, given the one written.
func (r route) target(written string) string {
	if !r.moves() {
		return written
	}
	return r.mirror.spelling + strings.TrimPrefix(r.source, r.mirror.from)
}

// checkTarget returns what is wrong with the reference that the route moved an image to.
func (r route) checkTarget(final imageref.Ref) error {
	if !imageref.HasHost(final.Repository) && imageref.HasHost(r.mirror.spelling+"/a") {
		return fmt.Errorf("would be left with only the host %s, which reads as an image on Docker Hub; give to a repository", r.mirror.spelling)
	}
	return imageref.Check(final.String())
}

// lookup is the normalised repository to ask for digests.
func (r route) lookup(written string) string {
	if r.mirror != nil && r.mirror.Lookup == policy.AskSource {
		return r.source
	}
	return imageref.Normalize(r.target(written))
}
