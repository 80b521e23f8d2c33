package pipeline

import (
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/images"
)

// Options says how to run. Policy must be set.
type Options struct {
	Policy *policy.Policy
	// Namespace is that of objects that state none.
	Namespace string
	Purpose   Purpose
	Host      Host
	Within    Callers
	Empty     Empty
	Keep      Details
	// Bypass is how the objects reach the cluster without the filter's edits, or nil.
	// HookBypass takes its place for Helm's hooks, unless it is nil.
	Bypass, HookBypass *images.Bypass
	// Sidecar names the release of a part that the plugin renders alone, so that no other can meet its mustMatch.
	Sidecar string
	// Releases tells which objects deploy others, and what came of rendering them. Its zero value knows none.
	Releases checks.Releases
	// LeavesReleases keeps discovery out of the values of a rendered release, whose objects get their own edits.
	LeavesReleases bool
	// Builds says where tags and digests come from. Its zero value has none. LockFile is the path of the one it reads.
	Builds   builds.Sources
	LockFile string
	// Resolver may be nil, which forbids look-ups.
	Resolver *lookups.Resolver
}

// Purpose is what a run is for. Each purpose looks at more than the one before it.
type Purpose int

const (
	// ToFilter rewrites whatever it is given.
	ToFilter Purpose = iota
	// ToLock also takes in the releases.
	ToLock
	// ToPreview shows what the policy asks for. It leaves out the hooks that Helm 3 will not pass to the filter.
	ToPreview
	// ToVerify takes each object as it will run, so that a Bypass counts.
	ToVerify
	// ToCheck also parses the CustomResourceDefinitions that no entry can read, and warns of what Helm 3 would miss.
	ToCheck
)

// Host is the program that will deploy the manifests. Its zero value is an unknown one.
type Host string

// The hosts that pinfloat knows.
const (
	Helm3  Host = "helm3"
	Helm4  Host = "helm4"
	ArgoCD Host = "argocd"
	Flux   Host = "flux"
)

// Callers is a set of programs that a run may be a step of, whatever its host.
type Callers uint8

const (
	// GitOps is Argo CD or Flux, which run a Job again after its TTL.
	GitOps Callers = 1 << iota
	// Kustomize is still at work on the input of a function.
	Kustomize
)

// Empty is what a run makes of input without objects.
type Empty int

// By default a run refuses such input to lock, verify or check it, and so does the plugin.
const (
	AllowEmpty Empty = iota + 1
	RefuseEmpty
)

// Details is a set of the parts of a result that cost memory.
type Details uint8

// Changes stands for the exemptions too.
const (
	Changes Details = 1 << iota
	Images
)

func (o *Options) refusesEmpty() bool {
	if o.Empty != 0 {
		return o.Empty == RefuseEmpty
	}
	return o.Sidecar != "" || o.Purpose == ToLock || o.Purpose >= ToVerify
}

func (o *Options) isFunction() bool { return o.Within&Kustomize != 0 }

func (o *Options) isUnderGitOps() bool {
	return o.Within&GitOps != 0 || o.Host == ArgoCD || o.Host == Flux
}

// leavesHooks says that Helm's hooks are in the input, and will never reach the filter.
func (o *Options) leavesHooks() bool { return o.Host == Helm3 && o.Purpose >= ToPreview }

// mayLackHooks says that the input may be what Helm 3 does pass to the filter.
func (o *Options) mayLackHooks() bool {
	return (o.Host == "" || o.Host == Helm3) && !o.leavesHooks() && o.Within == 0
}

// replaces reports an object that the host creates anew when it changes, so that its immutable fields may change.
func (o *Options) replaces(object *manifest.Object) bool {
	mayBeEither := o.Host == "" && o.Within&GitOps != 0
	return (o.Host == ArgoCD || mayBeEither) && object.IsReplacedByArgoCD() ||
		(o.Host == Flux || mayBeEither) && object.IsReplacedByFlux()
}
