package policy

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Discovery is a value of discover: a kind of suspected image.
type Discovery string

// The values of discover. Everywhere is all the others, and the guesses that fit none of them.
const (
	InEnv             Discovery = "env"
	InArgs            Discovery = "args"
	InConfigMaps      Discovery = "configMaps"
	InCustomResources Discovery = "customResources"
	Repositories      Discovery = "repositories"
	Everywhere        Discovery = "all"
)

// Discoveries lists the values that Everywhere stands for.
var Discoveries = []Discovery{InEnv, InArgs, InConfigMaps, InCustomResources, Repositories}

// discoverFormat never gives nil, which stands for a policy that does not state the key.
func discoverFormat() codec[[]Discovery] {
	return convert(oneOrMore(enum(append(slices.Clone(Discoveries), Everywhere)...), mayBeEmpty),
		func(kinds []Discovery) []Discovery { return append([]Discovery{}, kinds...) })
}

// addDiscoveries adds a later layer's values to the earlier ones. An empty list drops those.
func addDiscoveries(earlier, later []Discovery) []Discovery {
	switch {
	case later == nil:
		return earlier
	case len(later) == 0:
		return later
	}
	return slices.Concat(later, earlier)
}

// DiscoversNothing reports a policy that says discover: [].
func (p *Policy) DiscoversNothing() bool { return p.Discover != nil && len(p.Discover) == 0 }

// Discovers reports whether suspected images of this kind count as locations. By default, all do.
func (p *Policy) Discovers(kind Discovery) bool {
	if p.Discover == nil || slices.Contains(p.Discover, kind) || slices.Contains(p.Discover, Everywhere) {
		return true
	}
	return kind == Everywhere && !slices.ContainsFunc(Discoveries,
		func(each Discovery) bool { return !slices.Contains(p.Discover, each) })
}

// ChecksSuspects reports whether a suspected image could give a finding.
func (p *Policy) ChecksSuspects() bool {
	isAboutImages := len(p.Images)+len(p.Mirrors)+len(p.Signatures) > 0
	isNoted := p.Severity(report.ImageUnreached) != checkid.Off || p.Severity(report.ImagePossible) != checkid.Off
	return isAboutImages && isNoted || p.Allowed != nil || len(p.Deny) > 0
}

// CanExemptFromDiscover is false where a require entry has that word as its id, and so keeps it.
func (p *Policy) CanExemptFromDiscover() bool {
	return !slices.ContainsFunc(p.Require,
		func(entry Requirement) bool { return strings.EqualFold(entry.ID, FromDiscover) })
}
