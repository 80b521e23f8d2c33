package gitops

import (
	"context"
	"errors"
	"slices"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/gitops/roots"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// job is the work on one release.
type job struct {
	release.Found
	kind *release.Kind
	// id finds it among the objects of the part that it is in.
	id checks.ReleaseID
	in *node
	// root is the release of the input that leads to it. Only that one has a rootID.
	root   *job
	rootID roots.ID
	depth  int
	// origin is its own place in the checkout, or else that of the release which leads to it.
	origin          report.Origin
	isInWorkingTree bool

	identity string
	isRepeat bool
	rendered
	nodes []*node
}

// rendered is what came of a release. Jobs of several clusters and passes may share it, so none changes it.
type rendered struct {
	release release.Release
	parts   []run.Part
	// releases holds those in each stream of each part.
	releases [][][]held
	failure  error
	// fault is the failure as a finding has it, where the error's own text will not do.
	fault   string
	caveats []string
	// These two are as in a Renderer.
	deployed, failed []string
}

// held is a release in a stream.
type held struct {
	release.Object
	id checks.ReleaseID
}

func releasesIn(kinds release.Kinds, part run.Part) [][]held {
	all := make([][]held, len(part.Inputs))
	for i := range part.Inputs {
		for _, one := range kinds.In(&part.Inputs[i], part.Namespace) {
			all[i] = append(all[i], held{one, checks.IDOf(part.Inputs[i].Name, one.Object)})
		}
	}
	return all
}

func render(ctx context.Context, one release.Release, renderer *release.Renderer) rendered {
	r := rendered{release: one}
	if r.parts, r.failure = one.Render(ctx, renderer); r.failure != nil {
		r.fault = renderer.Relabel(Cause(r.failure))
	}
	hasText := false
	for _, part := range r.parts {
		for i := range part.Inputs {
			input := &part.Inputs[i]
			hasText = hasText || len(input.Documents)+len(input.Faults) > 0
			renderer.Finish(input)
		}
		r.releases = append(r.releases, releasesIn(renderer.Kinds, part))
	}
	if r.failure == nil && r.parts != nil && !hasText {
		renderer.AddCaveats("it renders no objects, so nothing is checked; its path or a value may be wrong")
	}
	for _, caveat := range renderer.Caveats {
		r.caveats = append(r.caveats, renderer.Relabel(caveat))
	}
	r.deployed, r.failed = renderer.Deployed, renderer.Failed
	return r
}

func (j *job) rendering() checks.Rendering {
	rendering := checks.Rendering{
		Name: j.FullName(), FullName: j.FullName(), QualifiedName: qualified(j.Scope.Cluster, j.FullName()),
		Identity: j.identity, IsRepeat: j.isRepeat, Caveats: j.caveats, Fault: j.fault,
	}
	if j.failure != nil && j.fault == "" {
		rendering.Fault = Cause(j.failure)
	}
	rendering.IsUnanswered = errors.Is(j.failure, fetch.ErrNoAnswer)
	_, rendering.IsNeverRendered = errors.AsType[release.NotFollowed](j.failure)
	return rendering
}

// placed returns one of the release's parts, under the name that findings give the release.
func (j *job) placed(part run.Part, name string) run.Part {
	part.Release, part.ID, part.Inputs = name, j.id, slices.Clone(part.Inputs)
	for i := range part.Inputs {
		input := &part.Inputs[i]
		provenance := streams.Provenance{Release: name, Built: input.Built}
		if !input.IsInCheckout {
			provenance.Origin = j.origin
		}
		*input = input.From(provenance)
	}
	return part
}
