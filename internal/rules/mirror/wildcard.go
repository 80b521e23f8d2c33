package mirror

import (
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

func newWildcard(entry *policy.Mirror, knownNames func() []string) *wildcard {
	w := &wildcard{entry: entry}
	w.before, w.after, w.keepsHost = strings.Cut(imageref.NormalizePrefix(entry.To), policy.RegistryVariable)
	if !w.keepsHost {
		w.knownHosts = hostsOf(knownNames())
	}
	return w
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

func (w *wildcard) onward(name string) *Mirror {
	host, _, _ := strings.Cut(name, "/")
	return new(newMirror(w.entry, host))
}

// sources returns the readings of a name that is under the mirror already.
func (w *wildcard) sources(name string) []Route {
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
	own := Route{Source: name, Mirror: &Mirror{w.entry, root, root, root}, IsAlreadyMirrored: true}
	return append([]Route{own}, w.fromHosts(name, w.knownHosts)...)
}

// fromHosts returns the routes by which name may have come from each host.
func (w *wildcard) fromHosts(name string, hosts []string) (routes []Route) {
	for _, host := range hosts {
		if r, ok := new(newMirror(w.entry, host)).back(name); ok {
			routes = append(routes, r)
		}
	}
	return routes
}
