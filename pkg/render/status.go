package render

import (
	"context"

	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/status"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Running is what some pods run.
type Running struct {
	report.Report
	// Containers is nil only if the input is at fault. With ErrRegistry it is whole, and some of it unknown.
	Containers []report.Container
}

// Count is the number of containers in a state.
func (r Running) Count(state report.State) (count int) {
	for _, container := range r.Containers {
		if container.State == state {
			count++
		}
	}
	return count
}

// Status takes pods as the API server gives them, and compares what each container runs with
// what the policy or the lock file gives, or else with what its tag has now. A stale or failing one is no
// error, but one that runs a denied image is. Nodes among the pods tell each pod's platform.
func Status(ctx context.Context, pods *Manifests, options Options) (Running, error) {
	options.PlainLists = true
	r, err := options.start(pods, pipeline.ToFilter, 0)
	if err != nil {
		return Running{}, err
	}
	result, err := status.Of(ctx, pods.reader.Inputs, status.Options{
		Policy: r.Policy, Locked: r.Entries(), Namespace: options.Namespace, Resolver: r.Resolver,
		AllowEmpty: options.Empty == AllowEmpty,
	})
	if err != nil {
		return Running{}, err
	}
	running := Running{Containers: result.Containers}
	running.Add(result.Findings...)
	return running, run.VerdictOn(running.Report, options.Strict)
}
