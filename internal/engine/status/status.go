// Package status compares what pods run with what they should run.
package status

import (
	"cmp"
	"context"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Options says what should run.
type Options struct {
	Policy *policy.Policy
	Locked lock.Entries
	// Namespace is that of pods that state none.
	Namespace string
	Resolver  *lookups.Resolver
	// AllowEmpty accepts input without pods.
	AllowEmpty bool
}

// Result has no containers if the input is at fault.
type Result struct {
	Containers []report.Container
	// Findings tells of faulty input, of each denied image, and of each registry that gave no answer.
	Findings []report.Finding
}

// Of gives a state to each container of the pods in inputs, in their order. The error is ctx's or the resolver's.
func Of(ctx context.Context, inputs []streams.Input, options Options) (Result, error) {
	input, faults := readCluster(ctx, inputs)
	if input.pods == nil && faults == nil && !options.AllowEmpty {
		faults = []report.Finding{{Check: report.NoObjects, Severity: report.Error,
			Message: "the input has no pods; pipe in kubectl get pods -o json (--allow-empty accepts this)"}}
	}
	if faults != nil || ctx.Err() != nil {
		return Result{Findings: faults}, ctx.Err()
	}
	verdicts, err := startVerdicts(ctx, input, options)
	if err != nil {
		return Result{}, err
	}
	err = options.Resolver.Rounds(ctx, func() (open []lookup.Request) {
		for i := range verdicts {
			batch := options.Resolver.Lookups()
			verdicts[i].decide(batch)
			open = append(open, batch.Pending...)
		}
		return open
	})
	if err != nil {
		return Result{}, err
	}
	return collect(verdicts), nil
}

// startVerdicts does all that needs no registry.
func startVerdicts(ctx context.Context, input cluster, options Options) (verdicts []verdict, err error) {
	all, err := newWorkloads(options)
	if err != nil {
		return nil, err
	}
	type work struct {
		pod     *pod
		desired desiredWorkload
		err     error
	}
	var byPod []work
	for _, p := range input.pods {
		if !p.isFinished() {
			byPod = append(byPod, work{pod: p})
		}
	}
	parallel.Each(ctx, byPod, func(w *work) { w.desired, w.err = all.desiredFor(w.pod) })
	platforms := input.platforms()
	for _, w := range byPod {
		err = cmp.Or(err, w.err)
		for _, c := range w.pod.containers() {
			verdicts = append(verdicts, newVerdict(w.pod, c, w.desired, platforms[w.pod.Spec.NodeName]))
		}
	}
	return verdicts, cmp.Or(err, ctx.Err())
}

func collect(verdicts []verdict) Result {
	result := Result{Containers: make([]report.Container, len(verdicts))}
	told := map[report.Fault]bool{}
	for i, v := range verdicts {
		result.Containers[i] = v.Container
		if v.denial != nil {
			place := report.Place{APIVersion: "v1", Kind: "Pod", Namespace: v.Namespace, Name: v.Pod, Container: v.Name}
			result.Findings = append(result.Findings,
				v.denial.Finding(images.Sentence(v.Image, v.denial.Predicate()), place))
		}
		if v.fault != nil && lookups.IsRegistryFailure(v.fault.Check) && !told[*v.fault] {
			told[*v.fault] = true
			result.Findings = append(result.Findings,
				report.Finding{Check: v.fault.Check, Severity: report.Error, Message: v.fault.Message})
		}
	}
	return result
}
