package argocd

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/run"
)

// findPolicyFiles takes those of the parameter policy, or else the default one unless the sidecar names a policy.
func (p *Plugin) findPolicyFiles(sidecar []policy.Layer) error {
	names := p.parameters.policy
	name := files.FirstIn(p.folder.Dir(), policy.DefaultFiles...)
	if len(names) == 0 && !namesPolicy(sidecar) && name != "" {
		names = []string{name}
	}
	for _, name := range names {
		if err := cmp.Or(checkParameterPath(name), p.folder.MustHold(p.folder.Path(name))); err != nil {
			return fmt.Errorf("policy: %w", err)
		}
		p.policyFiles = append(p.policyFiles, p.folder.Path(name))
	}
	return nil
}

func namesPolicy(sidecar []policy.Layer) bool {
	return slices.ContainsFunc(sidecar, func(layer policy.Layer) bool { return !layer.IsEnforced })
}

// Load returns the app's policy over the sidecar's layers, and its lock file. That is empty where those layers
// decide. The sidecar's paths are trusted, and the app's must stay inside the repository.
func (p *Plugin) Load(sidecar []policy.Layer) (_ *policy.Policy, lockFile string, err error) {
	layers := slices.Clone(sidecar)
	for _, file := range p.policyFiles {
		layer, err := policy.ReadLayer(file)
		if err != nil {
			return nil, "", err
		}
		layers = append(layers, layer)
	}
	if len(layers) == 0 {
		return nil, "", fmt.Errorf("%w; put pinfloat.yaml in the app's folder, or name a file in the parameter policy",
			run.ErrNoPolicy)
	}
	merged, err := policy.Build(layers...)
	if err != nil {
		return nil, "", err
	}
	for _, file := range merged.NamedFiles() {
		if err := p.folder.Confine(file.Path); err != nil && slices.Contains(p.policyFiles, file.PolicyFile) {
			return nil, "", fmt.Errorf("%s:%d: %s: %w", file.PolicyFile, file.PolicyLine, file.Key, err)
		}
	}
	switch stated := merged.LockFile; {
	case stated != nil && slices.Contains(p.policyFiles, stated.Origin.File):
		lockFile = stated.Path
	case stated != nil, p.policyFiles == nil && namesPolicy(sidecar):
		return merged, "", nil
	case p.policyFiles == nil:
		lockFile = p.folder.Path(lock.DefaultPath(nil))
	default:
		lockFile = lock.DefaultPath(p.policyFiles)
	}
	return merged, lockFile, p.folder.Confine(lockFile)
}
