package render

import (
	"context"
	"errors"
	"fmt"
	"time"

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

	// Connect gives the registry client, such as registry.Client{}.Connect. Without it or Resolver, the run is offline.
	Connect lookup.Connect
	// Timeout bounds all registry work of a call. Zero leaves that to the context.
	Timeout time.Duration
	// Resolver is a simpler client than Connect gives, for digests alone. Connect wins.
	//
	// Deprecated: Use Connect, whose client answers every kind of look-up.
	Resolver Resolver
}

// Empty is what a call makes of input without objects, which often means that what rendered it failed.
type Empty int

// By default Check, Lock, Verify and Status refuse such input, and the others allow it.
const (
	AllowEmpty Empty = iota + 1
	RefuseEmpty
)

// Resolver answers the rules that say resolve: live.
type Resolver interface {
	// Resolve returns the digest of each normalised repo:tag. Filter calls it at
	// most once. A reference that it leaves out is reported as not found.
	Resolve(ctx context.Context, references []string) (map[string]string, error)
}

// connect returns nil for a run that is offline.
func (o Options) connect() lookup.Connect {
	switch {
	case o.Connect != nil:
		return func(hosts []lookup.Host) (lookup.Registry, error) {
			registry, err := o.Connect(hosts)
			return markingRegistry{registry}, mark(err, ErrPolicy)
		}
	case o.Resolver != nil:
		return func([]lookup.Host) (lookup.Registry, error) { return resolverRegistry{o.Resolver}, nil }
	}
	return nil
}

// markingRegistry makes a client's errors match ErrRegistry, or ErrPolicy where a retry cannot help.
type markingRegistry struct{ lookup.Registry }

func (m markingRegistry) Answer(ctx context.Context, requests []lookup.Request) ([]lookup.Answer, error) {
	answers, err := m.Registry.Answer(ctx, requests)
	if errors.Is(err, lookup.ErrSetup) {
		return answers, mark(err, ErrPolicy)
	}
	return answers, mark(err, ErrRegistry)
}

type resolverRegistry struct{ Resolver }

func (r resolverRegistry) Answer(ctx context.Context, requests []lookup.Request) ([]lookup.Answer, error) {
	references := make([]string, len(requests))
	for i, request := range requests {
		if request.Kind != lookup.Digest {
			return nil, mark(fmt.Errorf("a Resolver cannot be asked for the %s of %s; set Connect", request.Kind,
				request.Reference), ErrPolicy)
		}
		references[i] = request.Reference
	}
	digests, err := r.Resolve(ctx, references)
	answers := make([]lookup.Answer, len(requests))
	for i, request := range requests {
		answers[i].Digest = digests[request.Reference]
	}
	return answers, err
}
