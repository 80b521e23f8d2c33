package policy

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Registry is an entry of registries.
type Registry struct {
	Origin   Origin
	Host     string
	Insecure bool
	// CAFile is as from Origin.beside.
	CAFile string
}

func registryFormat() codec[Registry] {
	host := textThat(func(text string) bool {
		return !strings.Contains(text, "/") && imageref.HasHost(text+"/a") && imageref.IsRepository(text+"/a")
	}, "a registry's address with an optional port")
	return object(func(e *Registry) *Origin { return &e.Origin }, func(_ *reader, _ *yamledit.Node, e *Registry) {
		if e.CAFile != "" {
			e.CAFile = e.Origin.beside(e.CAFile)
		}
	},
		required(key("host", "The registry's address, with its port if images name one.",
			convert(host, imageref.NormalizePrefix), func(e *Registry) *string { return &e.Host })),
		key("insecure", "Allow plain HTTP. Certificates are still checked where it speaks TLS.", boolean(),
			func(e *Registry) *bool { return &e.Insecure }),
		key("caFile", "PEM certificates to trust for this registry, relative to the policy file.", someText(),
			func(e *Registry) *string { return &e.CAFile }),
	)
}

// Hosts lists the registries entries for a client, strongest first.
func (p *Policy) Hosts() []lookup.Host {
	hosts := make([]lookup.Host, len(p.Registries))
	for i, entry := range p.Registries {
		hosts[i] = lookup.Host{
			Name: entry.Host, Insecure: entry.Insecure, CAFile: entry.CAFile, PolicyFile: entry.Origin.File,
			PolicyLine: entry.Origin.Line,
		}
	}
	return hosts
}
