package render

import (
	"time"

	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Options says how to run. Its zero value applies the default policy, offline.
type Options struct {
	Policy Policy
	// Layers are read at each call, unless WithReleases has read them, and go over Policy.
	// The functionConfig of a KRM ResourceList goes over them.
	Layers []Layer
	// LockFile is the path of the lock file. The default is the policy's lockFile, else beside
	// the first policy file; without one, it is FallbackLockFile, which may be empty too.
	LockFile, FallbackLockFile string
	// Namespace is that of objects that state none.
	Namespace string
	// Host is what will deploy the manifests.
	Host Host
	// UnderGitOps warns of a plain Job with a TTL, which Argo CD or Flux would run again.
	UnderGitOps bool
	// Strict makes warnings fail the run.
	Strict bool
	// Empty says what to make of input without objects.
	Empty Empty
	// PlainLists takes a ResourceList for any other list, for input that must not bring its own policy.
	PlainLists bool
	// AsFunction takes the manifests for the items of a ResourceList, with
	// FunctionConfig as the text of its functionConfig. A ResourceList needs neither.
	AsFunction     bool
	FunctionConfig []byte
	// SkipChanges leaves the report's changes and exemptions empty, which saves memory. Diff ignores it.
	SkipChanges bool

	// Connect gives the registry client, such as registry.Client{}.Connect. Without it, the run is offline.
	Connect lookup.Connect
	// Timeout bounds all registry work of a call. Zero leaves that to the context.
	Timeout time.Duration
}

// Empty is what a call makes of input without objects, which often means that what rendered it failed.
type Empty int

// By default Check, Lock, Verify and Status refuse such input, and the others allow it.
const (
	AllowEmpty  = Empty(pipeline.AllowEmpty)
	RefuseEmpty = Empty(pipeline.RefuseEmpty)
)
