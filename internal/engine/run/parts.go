package run

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/images"
)

// Part is manifests that are deployed together: the input, a release, or one source of it that the plugin renders.
type Part struct {
	Inputs []streams.Input
	// Namespace is that of the objects that state none.
	Namespace string
	// Releases is what came of those among its objects.
	Releases checks.Releases

	// Bypass is how the part reaches the cluster without its edits. HookBypass is set where its hooks always do.
	Bypass, HookBypass *images.Bypass

	// The rest is empty for the input. Release is the full name of the object that ID finds in the part at Parent.
	Release string
	Parent  int
	ID      checks.ReleaseID
	Host    pipeline.Host
	// Cluster names the one that the part is sent to, if that is another than its release's.
	Cluster string
	// Plugin is nil unless pinfloat's plugin renders the part.
	Plugin Plugin
}

// Plugin is pinfloat at work inside a host, on one release.
type Plugin interface {
	// Load returns the release's own policy over some layers, and its lock file.
	Load(under []policy.Layer) (_ *policy.Policy, lockFile string, err error)
	// Unwatched returns those of its policy files and this lock file whose commits the host would not render.
	Unwatched(lockFile string) []string
}

// ErrNoPolicy is a Plugin's error where there is no layer at all.
var ErrNoPolicy = errors.New("neither the app nor the sidecar has a policy")

// Take gives the run its parts: the input, and then each release after the part that holds it. A policy or lock
// file of a plugin that does not load is a fault of that release, so that the others are still judged.
func (r *Run) Take(parts ...Part) {
	r.parts, r.owners = nil, nil
	renderings := make([]map[checks.ReleaseID]checks.Rendering, len(parts))
	for i, part := range parts {
		options := r.optionsFor(part)
		renderings[i] = options.Releases.Renderings
		if part.Plugin != nil {
			rendering := renderings[part.Parent][part.ID]
			unwatched, err := r.useOwnPolicy(part, &options)
			rendering.Unwatched = slices.Concat(rendering.Unwatched, unwatched)
			if err != nil {
				cause := strings.Join(strings.Fields(err.Error()), " ")
				rendering.Fault = cmp.Or(rendering.Fault, "the plugin fails on it: "+cause)
			}
			if renderings[part.Parent][part.ID] = rendering; err != nil {
				continue
			}
		}
		if options.Policy.ChecksSignaturesLive() {
			options.Keep |= pipeline.Images
		}
		r.parts = append(r.parts, pipeline.Part{Inputs: part.Inputs, Options: options})
		r.owners = append(r.owners, part.Release)
	}
}

func (r *Run) optionsFor(part Part) pipeline.Options {
	options := r.Options
	options.Namespace = part.Namespace
	// Several runs may share the parts.
	options.Releases = checks.Releases{Kinds: part.Releases.Kinds, Renderings: maps.Clone(part.Releases.Renderings)}
	options.Bypass, options.HookBypass = part.Bypass, part.HookBypass
	if part.Release != "" {
		options.Host, options.Within = part.Host, 0
	}
	return options
}

// useOwnPolicy makes the options those that the plugin has.
func (r *Run) useOwnPolicy(part Part, options *pipeline.Options) (unwatched []string, err error) {
	enforced := slices.DeleteFunc(slices.Clone(r.Policy.Layers), func(l policy.Layer) bool { return !l.IsEnforced })
	own, lockFile, err := part.Plugin.Load(enforced)
	// Nothing shows what the sidecar applies to such an app, so the run's policy must hold without it.
	if errors.Is(err, ErrNoPolicy) && r.Policy.Layers != nil {
		return nil, nil
	}
	if err == nil {
		lockFile, err = r.locks.open(lockFile)
	}
	if err != nil {
		return nil, err
	}
	options.Policy, options.LockFile, options.Sidecar, options.Bypass = own, lockFile, part.Release, nil
	r.Resolver.Hosts = append(r.Resolver.Hosts, own.Hosts()...)
	return part.Plugin.Unwatched(lockFile), nil
}
