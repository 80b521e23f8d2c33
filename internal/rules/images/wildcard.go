package images

import (
	"maps"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// wildcard is the mirror from "*". It stands for one mirror from each host.
type wildcard struct {
	entry *policy.Mirror
	// before and after are the normalised text around {registry}. Without it, before is all of to.
	before, after string
	// knownHosts are the sources to try where to does not keep the host.
	knownHosts []string
	keepsHost  bool
}

func newWildcard(entry *policy.Mirror, knownHosts func() []string) *wildcard {
	w := &wildcard{entry: entry}
	w.before, w.after, w.keepsHost = strings.Cut(imageref.NormalizePrefix(entry.To), policy.RegistryVariable)
	if !w.keepsHost {
		w.knownHosts = knownHosts()
	}
	return w
}

// knownHosts lists the registries that the policy and the lock file name.
func (rules *Rules) knownHosts() []string {
	return hostsOf(slices.AppendSeq(rules.policy.NamedRepositories(), maps.Keys(rules.lock.Entries)))
}

// hostsOf returns the hosts of normalised names, unique and sorted.
func hostsOf(names []string) (hosts []string) {
	for _, name := range names {
		if host, _, hasPath := strings.Cut(name, "/"); hasPath && imageref.IsRepository(host+"/a") {
			hosts = append(hosts, host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

func (w *wildcard) onward(name string) *mirror {
	host, _, _ := strings.Cut(name, "/")
	return new(newMirror(w.entry, host))
}

// sources returns the readings of a name that is under the mirror already.
func (w *wildcard) sources(name string) []route {
	rest, isUnder := strings.CutPrefix(name, w.before)
	if !isUnder {
		return nil
	}
	if w.keepsHost {
		segment, _, _ := strings.Cut(rest, "/")
		inSegment, _, _ := strings.Cut(w.after, "/")
		if routes := w.fromHosts(name, imageref.HostsInPath(strings.TrimSuffix(segment, inSegment))); routes != nil {
			return routes
		}
	}
	// What was pushed to the mirror's own registry is its own source.
	root := strings.TrimSuffix(w.before, "/")
	if _, isOwn := cutPrefix(name, root); !isOwn {
		return nil
	}
	own := route{source: name, mirror: &mirror{w.entry, root, root, root}, arrived: true}
	return append([]route{own}, w.fromHosts(name, w.knownHosts)...)
}

// fromHosts returns the routes by which name may have come from each host.
func (w *wildcard) fromHosts(name string, hosts []string) (routes []route) {
	for _, host := range hosts {
		if r, ok := new(newMirror(w.entry, host)).back(name); ok {
			routes = append(routes, r)
		}
	}
	return routes
}
