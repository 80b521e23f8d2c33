package render

import (
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// Host is the program that will deploy the manifests. Its zero value is an unknown one.
type Host string

// Under Helm3, Check, Diff, Images, Pairs and Verify take hooks as they are
// written, since it never passes them on. ArgoCD and Flux imply UnderGitOps.
const (
	Helm3  Host = "helm3"
	Helm4  Host = "helm4"
	ArgoCD Host = "argocd"
	Flux   Host = "flux"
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

func (o Options) isUnderGitOps() bool { return o.UnderGitOps || o.Host == ArgoCD || o.Host == Flux }

// replaces tells which objects the host creates anew, so that their immutable fields may change.
func (o Options) replaces() func(*manifest.Object) bool {
	switch {
	case o.Host == ArgoCD:
		return (*manifest.Object).IsReplacedByArgoCD
	case o.Host == Flux:
		return (*manifest.Object).IsReplacedByFlux
	case o.Host == "" && o.UnderGitOps:
		return func(object *manifest.Object) bool { return object.IsReplacedByArgoCD() || object.IsReplacedByFlux() }
	}
	return nil
}

// leavesHooks is for the calls that check a release. Apply and Lock serve whatever they are given.
func (o Options) leavesHooks() bool { return o.Host == Helm3 }
