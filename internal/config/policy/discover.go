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

func discoverFormat() codec[[]Discovery] {
	return oneOrMore(enum(append(slices.Clone(Discoveries), Everywhere)...), mayBeEmpty)
}

// Discovers reports whether suspected images of this kind count as locations.
func (p *Policy) Discovers(kind Discovery) bool {
	if slices.Contains(p.Discover, kind) || slices.Contains(p.Discover, Everywhere) {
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
