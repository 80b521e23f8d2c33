package policy

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Enforced is the layer that no other can weaken.
//
// The output is checked against Alone. Some checks are about the run, and do not show in the output,
// so the merged policy is held to the layer's severity and exemptions for it.
type Enforced struct {
	Name string
	// Alone is the layer by itself. Of the checks that it does not set, only the errors are on.
	Alone *Policy
	// Overruled lists the other layers' registries entries that do not count.
	Overruled []Registry
}

func buildEnforced(enforced Layer, others []Layer) (*Policy, error) {
	for _, layer := range others {
		if layer.IsEnforced {
			return nil, Errors{
				{Origin{layer.Name, 1}, "only one file can be enforced, and " + enforced.Name + " is already"},
			}
		}
	}
	alone, err := merge(enforced)
	if err != nil {
		return nil, err
	}
	merged, err := merge(slices.Insert(others, 0, enforced)...)
	if err != nil {
		return nil, err
	}
	merged.Enforced = &Enforced{Name: enforced.Name, Alone: alone}
	merged.Require = withoutLast(merged.Require, len(alone.Require))
	if merged.LockFile == alone.LockFile {
		// Each app keeps its own lock file, so the enforced layer's is not used.
		merged.LockFile = nil
	}
	merged.holdDiscovery(alone)
	merged.holdChecks(alone)
	merged.holdRegistries(alone)
	alone.keepOnlyStatedChecks()
	return merged, nil
}

// withoutLast takes the first layer's entries off a merged list.
func withoutLast[T any](entries []T, count int) []T { return entries[:len(entries)-count] }

func (p *Policy) keepOnlyStatedChecks() {
	for _, check := range checkid.Configurable {
		_, isStated := p.Checks[check.ID]
		failsByDefault := check.Default == report.Error && checkid.IsOfOutput(check.ID)
		if !isStated && !failsByDefault {
			p.Checks[check.ID] = checkid.Off
		}
	}
}

// holdDiscovery keeps later layers from turning discovery off. They can still exempt an object with a wrong guess.
func (p *Policy) holdDiscovery(enforced *Policy) {
	if enforced.DiscoversNothing() {
		return
	}
	if enforced.Discover == nil {
		p.Discover = nil
	} else {
		p.Discover = addDiscoveries(p.Discover, enforced.Discover)
	}
	later := withoutLast(p.Exempt, len(enforced.Exempt))
	for i := range later {
		if later[i].Select.SelectsAll() && p.CanExemptFromDiscover() {
			later[i].drop(FromDiscover)
		}
	}
}

// drop leaves the layer that the exemption came from as it was.
func (e *Exemption) drop(what string) {
	e.From = slices.DeleteFunc(slices.Clone(e.From), func(each string) bool { return strings.EqualFold(each, what) })
}

// holdChecks undoes what later layers do to weaken the checks that the output does not show.
func (p *Policy) holdChecks(enforced *Policy) {
	later := withoutLast(p.Exempt, len(enforced.Exempt))
	for id, least := range enforced.Checks {
		if least == checkid.Off || checkid.IsOfOutput(id) {
			continue
		}
		if checkid.IsStronger(least, p.Checks[id]) {
			p.Checks[id] = least
		}
		for i := range later {
			later[i].drop(id)
		}
	}
}

// holdRegistries drops the later layers' entries for the hosts that the enforced one names.
func (p *Policy) holdRegistries(enforced *Policy) {
	named := enforced.namedHosts()
	var kept []Registry
	for _, entry := range withoutLast(p.Registries, len(enforced.Registries)) {
		switch {
		case !slices.Contains(named, imageref.HostKey(entry.Host)):
			kept = append(kept, entry)
		case !slices.ContainsFunc(enforced.Registries, entry.saysTheSame):
			p.Enforced.Overruled = append(p.Enforced.Overruled, entry)
		}
	}
	p.Registries = slices.Concat(enforced.Registries, kept)
}

func (e Registry) saysTheSame(other Registry) bool {
	other.Origin = e.Origin
	return e == other
}

// namedHosts may also hold patterns, which equal no host.
func (p *Policy) namedHosts() []string {
	prefixes := p.NamedRepositories()
	for _, entry := range p.Registries {
		prefixes = append(prefixes, entry.Host)
	}
	if p.Allowed != nil {
		prefixes = append(prefixes, p.Allowed.Prefixes...)
	}
	for _, mirror := range p.Mirrors {
		prefixes = append(prefixes, mirror.From, imageref.NormalizePrefix(mirror.To))
	}
	hosts := make([]string, len(prefixes))
	for i, prefix := range prefixes {
		host, _, _ := strings.Cut(prefix, "/")
		hosts[i] = imageref.HostKey(host)
	}
	return hosts
}

// Attribute returns a finding of Alone, saying where it comes from.
func (e *Enforced) Attribute(f report.Finding) report.Finding {
	f.EnforcedBy = e.Name
	f.Message += " (enforced by " + e.Name + "; no other layer can lift it)"
	return f
}

// Holds reports a finding of the merged policy that the layer would not let it weaken.
func (e *Enforced) Holds(f report.Finding) bool {
	return f.EnforcedBy == "" && !checkid.IsOfOutput(f.Check) && e.Alone.Checks[f.Check] == f.Severity
}
