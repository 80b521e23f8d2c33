package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/host/argocd"
	"github.com/pinfloat/pinfloat/internal/host/gitops"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// part is the input or a release, with the policy and the lock file that it falls under.
type part struct {
	gitops.Part
	policy   *policy.Policy
	lockFile string
	// isInSidecar is set where those two are the app's own.
	isInSidecar bool
}

// addReleases adds a part for each release. A policy or lock file of an app
// that does not load is a fault of that release, so that the others are still judged.
func (r *run) addReleases(rendered []*gitops.Part) {
	r.hasReleases = true
	r.parts[0].Renderings = maps.Clone(rendered[0].Renderings)
	parents := map[*gitops.Part]*part{rendered[0]: r.parts[0]}
	var policies parallel.Memo[*policy.Policy]
	for _, one := range rendered[1:] {
		p := &part{Part: *one, policy: r.policy, lockFile: r.lockFile}
		p.Renderings = maps.Clone(one.Renderings)
		parents[one] = p
		// Without a layer of the app's or an enforced one, nothing shows what the sidecar applies.
		// The run's policy must then hold without it.
		p.isInSidecar = p.Plugin != nil && (p.Plugin.PolicyFiles != nil || r.policy.Enforced != nil)
		if !p.isInSidecar && (p.Plugin == nil || r.policy.Layers != nil) {
			r.parts = append(r.parts, p)
			continue
		}
		rendering := parents[p.Parent].Renderings[p.Key]
		if err := r.loadForSidecar(p, &policies); err != nil {
			rendering.Fault = cmp.Or(rendering.Fault, "the plugin fails on it: "+gitops.Cause(err))
		} else {
			r.parts = append(r.parts, p)
			unwatched := p.Plugin.Unwatched(append(slices.Clone(p.Plugin.PolicyFiles), p.lockFile)...)
			rendering.Unwatched = slices.Concat(rendering.Unwatched, unwatched)
		}
		parents[p.Parent].Renderings[p.Key] = rendering
	}
}

func (r *run) loadForSidecar(p *part, policies *parallel.Memo[*policy.Policy]) (err error) {
	if !p.isInSidecar {
		return argocd.ErrNoPolicy
	}
	names := p.Plugin.PolicyFiles
	p.policy, err = policies.Get(strings.Join(names, "\x00"), func() (*policy.Policy, error) {
		own, err := readLayers(FileLayers(names...), nil)
		if err != nil {
			return nil, err
		}
		enforced := slices.DeleteFunc(slices.Clone(r.policy.Layers), func(l policy.Layer) bool { return !l.IsEnforced })
		return policy.Build(append(enforced, own...)...)
	})
	if err != nil {
		return err
	}
	if p.lockFile, err = confined(Policy{*p.policy}, p.Plugin); err != nil {
		return err
	}
	if p.lockFile, err = r.locks.open(p.lockFile); err != nil {
		return err
	}
	r.resolver.Hosts = append(r.resolver.Hosts, p.policy.Hosts()...)
	return nil
}

// confined returns the app's lock file, and fails if its policy names a file outside the repository.
func confined(own Policy, plugin *argocd.Plugin) (lockFile string, err error) {
	if err := plugin.ConfineNamed(own.NamedFiles()); err != nil {
		return "", err
	}
	return plugin.LockFile(own.LockFile())
}

// work returns the options of a call for this part. A release has a host and a namespace of its own.
func (p *part) work(options Options, c call) pipeline.Options {
	work := c.Options
	if p.Release != "" {
		options = Options{Host: Flux, Empty: options.Empty, SkipChanges: options.SkipChanges}
		if p.Kind == manifest.Application {
			options.Host = ArgoCD
		}
		switch {
		case p.isInSidecar:
			work.Sidecar = p.Release
			work.NeedObjects = true
		case c.judgesWhatRuns:
			work.Bypass = p.Bypass
		}
		if c.judgesWhatRuns || c.IsOverlay {
			work.HookBypass = p.HookBypass
		}
	}
	work.Policy = p.policy
	work.LockFile = p.lockFile
	work.Namespace = p.Namespace
	work.Renderings = p.Renderings
	work.ChecksGeneratePaths = c.judgesWhatRuns
	work.LeavesHooks = work.LeavesHooks && p.Release == ""
	work.UnderGitOps = options.isUnderGitOps()
	work.Replaces = options.replaces()
	work.AsFunction = options.AsFunction
	work.MayLackHooks = (options.Host == "" || options.Host == Helm3) && !work.LeavesHooks && !work.UnderGitOps &&
		!work.AsFunction
	work.WarnsOfHooks = work.WarnsOfHooks && work.MayLackHooks
	work.NeedObjects = options.Empty == RefuseEmpty || work.NeedObjects && options.Empty != AllowEmpty
	work.KeepChanges = work.KeepChanges || !options.SkipChanges
	work.KeepImages = work.KeepImages || p.policy.ChecksSignaturesLive()
	return work
}
