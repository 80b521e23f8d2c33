package images

import (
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

// routes returns the readings of a normalised repository. There are several
// where it is already under a prefix that several mirrors share.
func (m mirrors) routes(name string) []route {
	routes, longest := []route{{source: name}}, 0
	for i := range m {
		if _, ok := cutPrefix(name, m[i].from); ok && len(m[i].from) > longest {
			routes[0].mirror, longest = &m[i], len(m[i].from)
		}
	}
	for i := range m {
		rest, ok := cutPrefix(name, m[i].to)
		if !ok || len(m[i].to) < longest || !strings.Contains(m[i].from+rest, "/") {
			continue
		}
		if len(m[i].to) > longest || !routes[0].arrived {
			routes, longest = nil, len(m[i].to)
		}
		routes = append(routes, route{imageref.Normalize(m[i].from + rest), &m[i], true})
	}
	return routes
}

// target is the repository that the cluster pulls from, given the one written.
func (r route) target(written string) string {
	if r.mirror == nil || r.arrived {
		return written
	}
	return r.mirror.To + strings.TrimPrefix(r.source, r.mirror.from)
}

// lookup is the normalised repository to ask for digests.
func (r route) lookup(written string) string {
	if r.mirror != nil && r.mirror.Lookup == policy.AskSource {
		return r.source
	}
	return imageref.Normalize(r.target(written))
}
