package images

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/policy"
)

// mirror is a policy.Mirror with both ends normalised.
type mirror struct {
	*policy.Mirror
	from, to string
}

type mirrors []mirror

func newMirrors(entries []policy.Mirror) mirrors {
	var all mirrors
	seen := map[string]bool{}
	for i := range entries {
		entry := &entries[i]
		if seen[entry.From] {
			continue
		}
		seen[entry.From] = true
		to := imageref.NormalizePrefix(entry.To)
		all = append(all, mirror{entry, entry.From, to})
		// docker.io/redis is both a namespace and the official image.
		if name := imageref.Normalize(entry.From); strings.Contains(entry.From, "/") && name != entry.From {
			all = append(all, mirror{entry, name, to})
		}
	}
	return all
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
	for i := range m {
		if _, ok := cutPrefix(name, m[i].from); ok && len(m[i].from) > longest {
			onward.mirror, longest = &m[i], len(m[i].from)
		}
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
	for i := range m {
		rest, ok := cutPrefix(name, m[i].to)
		if ok && strings.Contains(m[i].from+rest, "/") {
			routes = append(routes, route{imageref.Normalize(m[i].from + rest), &m[i], true})
		}
	}
	return routes
}

// likeliestRoutes narrows an image's readings to those that an earlier pass left proof of.
func (p *Plan) likeliestRoutes(d *decision) []route {
	name := d.written.Name()
	routes := p.mirrors.routes(name)
	if !routes[0].arrived {
		return routes
	}
	proven := append(p.mirrors.sources(name), route{source: name})
	proven = slices.DeleteFunc(proven, func(r route) bool { return !p.wasResolvedAs(r.source, d) })
	if len(proven) == 0 {
		return routes
	}
	return proven
}

// wasResolvedAs reports whether the image carries the digest or the annotation that the policy gives source.
func (p *Plan) wasResolvedAs(source string, d *decision) bool {
	key := source + ":" + d.written.WithDigest("").EffectiveTag()
	digest := d.written.Digest
	if digest == "" {
		return canRoll(d.site) && strings.Contains(","+rollAnnotation(d.site.Pod).Text(), ","+key+"@")
	}
	return p.lock.Entries[key].Digest == digest || slices.ContainsFunc(p.Policy.Images, func(rule policy.ImageRule) bool {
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
	return r.mirror.To + strings.TrimPrefix(r.source, r.mirror.from)
}

// checkTarget returns what is wrong with the reference that the route moved an image to.
func (r route) checkTarget(final imageref.Ref) error {
	if !imageref.HasHost(final.Repository) && imageref.HasHost(r.mirror.To+"/a") {
		return fmt.Errorf("would be left with only the host %s, which reads as an image on Docker Hub; give to a repository", r.mirror.To)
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
