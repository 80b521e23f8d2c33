// Package gitops finds the releases in some manifests, and renders them and those that they deploy in turn.
// The walk knows no kind of release. Each kind is one type in a package below, and one line of Kinds.
package gitops

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/build"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/gitops/roots"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Walk says how to render releases.
type Walk struct {
	Builder build.Builder
	Kinds   release.Kinds
	// Cluster is for the releases that do not describe theirs.
	Cluster helm.Cluster
	// Policy says where objects hold images. It may be nil.
	Policy *policy.Policy
	// OutlinesCRDs leaves out the spec of each CRD that a release renders, unless the policy may read it.
	OutlinesCRDs bool
	// Folders have a kustomization, or hold charts or kustomizations. What they deploy joins the input.
	Folders []string
	// Sources holds objects that a release may refer to, and that belong to no part.
	Sources []streams.Input
	// Received returns a part's streams as its host receives them, with the same releases
	// in the same order. If it is nil, the host receives them as they are written.
	Received func(run.Part) ([]streams.Input, error)
	// Progress may be nil.
	Progress func(done, total int)
}

// Result is a part, with the release that has rendered it. That is nil for the input.
type Result struct {
	run.Part
	From release.Release
	// Roots is set for the input. It places the releases that were found to be the roots of Folders.
	Roots []report.Place
}

// Parts returns those of some results.
func Parts(results []Result) (parts []run.Part) {
	for _, result := range results {
		parts = append(parts, result.Part)
	}
	return parts
}

// maxPasses is far more than any tree needs whose objects do not feed themselves.
const maxPasses = 20

// memory is what one pass over the tree hands to the next.
type memory struct {
	// renders holds each distinct release's, so that a later pass renders only what differs.
	renders *parallel.Memo[rendered]
	answers release.Answers
	// deployedRoots holds, for a root that its own tree deploys with changes, the object with those changes.
	deployedRoots map[roots.ID]*manifest.Object
}

// Render returns a result for the input, and then those of the releases, each after the one that holds it.
// What keeps a release from rendering is in that one's Releases.
//
// Only the rendered tree tells which files are its roots, which branch it follows, and which ConfigMaps it has.
// So a pass starts from a guess, and is repeated if its result shows that guess to be wrong. Most trees need one.
func (w Walk) Render(ctx context.Context, inputs []streams.Input, namespace string) ([]Result, error) {
	w.Policy = cmp.Or(w.Policy, &policy.Policy{})
	plan, err := roots.NewPlan(ctx, w.Renderer(), inputs, w.Folders)
	if err != nil {
		return nil, err
	}
	known := &memory{renders: &parallel.Memo[rendered]{}, deployedRoots: map[roots.ID]*manifest.Object{}}
	for range maxPasses {
		start, err := plan.Streams(ctx)
		if err != nil {
			return nil, err
		}
		p := newPass(w, known)
		if err := p.run(ctx, start, namespace); err != nil {
			return nil, err
		}
		var wasMisled bool
		switch known.answers, wasMisled = p.objects.Review(p.answers()); {
		case w.Builder.ReviseBranch():
			known.renders, known.answers = &parallel.Memo[rendered]{}, nil
			clear(known.deployedRoots)
		case wasMisled, p.hasChangedRoot, plan.Revise(p.trees()):
		default:
			results := p.results()
			results[0].Roots, results[0].Bypass = plan.Roots(), plan.Bypass()
			return results, nil
		}
	}
	return nil, errors.New("the releases never settle: each time they are rendered, they change what they refer to; " +
		"look for a ConfigMap that a Kustomization both changes and takes variables from")
}

// Renderer returns one for a release.
func (w Walk) Renderer() *release.Renderer {
	return &release.Renderer{
		Builder: w.Builder, Cluster: w.Cluster, Policy: w.Policy, Kinds: w.Kinds,
		OutlinesCRDs: w.OutlinesCRDs && !w.Policy.MayRead(manifest.CRDGroup, manifest.CRDKind),
	}
}

// Cause puts an error on one line, for a finding.
func Cause(err error) string { return strings.Join(strings.Fields(program.Screen(err).Error()), " ") }
