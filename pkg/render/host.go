package render

import (
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
)

// Host is the program that will deploy the manifests. Its zero value is an unknown one.
type Host string

// Under Helm3, Check, Diff, Images, Pairs and Verify take hooks as they are
// written, since it never passes them on. ArgoCD and Flux imply UnderGitOps.
const (
	Helm3  = Host(pipeline.Helm3)
	Helm4  = Host(pipeline.Helm4)
	ArgoCD = Host(pipeline.ArgoCD)
	Flux   = Host(pipeline.Flux)
)

// HostNames lists the hosts.
func HostNames() []string {
	return []string{string(Helm3), string(Helm4), string(ArgoCD), string(Flux)}
}

func (h Host) check() error {
	if h == "" || slices.Contains(HostNames(), string(h)) {
		return nil
	}
	return fmt.Errorf("unknown host %q; %s", h, textmatch.Nearest(string(h), HostNames()))
}
