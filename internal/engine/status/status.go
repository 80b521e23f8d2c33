// Package status compares what pods run with what they should run.
package status

import (
	"cmp"
	"context"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/object"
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

// verdict is one container on its way to a state.
type verdict struct {
	report.Container
	running imageID
	desired images.DesiredImage
	// whyNoDigest says why the running image is unknown.
	whyNoDigest string
	// fault is what kept a registry from deciding.
	fault *report.Fault
	// denial is nil unless the container runs, or is about to run, a denied image.
	denial *images.Denial
}

// Of gives a state to each container of the pods in inputs, in their order. The error is ctx's or the resolver's.
func Of(ctx context.Context, inputs []source.Input, options Options) (Result, error) {
	pods, faults := readPods(ctx, inputs)
	if pods == nil && faults == nil && !options.AllowEmpty {
		faults = []report.Finding{{Check: report.NoObjects, Severity: report.Error,
			Message: "the input has no pods; pipe in kubectl get pods -o json (--allow-empty accepts this)"}}
	}
	if faults != nil || ctx.Err() != nil {
		return Result{Findings: faults}, ctx.Err()
	}
	verdicts, err := startVerdicts(ctx, pods, options)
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
func startVerdicts(ctx context.Context, pods []*pod, options Options) (verdicts []verdict, err error) {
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
	for _, p := range pods {
		if !p.isFinished() {
			byPod = append(byPod, work{pod: p})
		}
	}
	parallel.Each(ctx, byPod, func(w *work) { w.desired, w.err = all.desiredFor(w.pod) })
	for _, w := range byPod {
		err = cmp.Or(err, w.err)
		for _, c := range w.pod.containers() {
			verdicts = append(verdicts, newVerdict(w.pod, c, w.desired))
		}
	}
	return verdicts, cmp.Or(err, ctx.Err())
}

func newVerdict(p *pod, c container, workload desiredWorkload) verdict {
	v := verdict{running: parseImageID(c.status.ImageID), desired: workload.byContainer[c.Name]}
	v.Container = report.Container{
		Namespace: workload.namespace, Owner: workload.owner, Pod: p.Metadata.Name, Name: c.Name, Image: shown(c.Image),
		Running: v.running.digest,
	}
	v.denial = v.desired.Denials.Of(v.Running, imageref.Parse(c.Image).Digest)
	if v.Running == "" {
		v.whyNoDigest = c.whyNotStarted()
	}
	if running := c.status.State.Running; running != nil {
		v.Started = running.StartedAt
	}
	return v
}

func shown(image string) string {
	safe, _ := imageref.Show(image)
	return cmp.Or(safe, object.Withheld)
}

func (v *verdict) decide(batch *lookups.Lookups) {
	v.Wanted = v.desired.Lookup.Digest
	switch {
	case v.denial != nil && v.denial.Severity == report.Error:
		v.set(report.Stale, "its image "+v.denial.Predicate())
	case v.desired.WhyUnknown != "":
		v.set(report.Unknown, v.desired.WhyUnknown)
	case v.desired.Instead != "":
		// The container is stale whatever the answer is. The digest only completes the report.
		_ = v.askForTag(batch)
		v.set(report.Stale, "the policy would write "+v.desired.Instead)
	case v.whyNoDigest != "":
		v.set(report.Unknown, v.whyNoDigest)
	default:
		v.compare(batch)
	}
}

func (v *verdict) askForTag(batch *lookups.Lookups) (fault *report.Fault) {
	if v.Wanted == "" && v.desired.Lookup.Repository != "" {
		v.Wanted, fault = batch.Digest(v.desired.Lookup)
	}
	return fault
}

func (v *verdict) compare(batch *lookups.Lookups) {
	isSame := false
	v.fault = v.askForTag(batch)
	if v.Wanted != "" {
		isSame, v.fault = comparison{batch, v.desired.Lookup.Repository}.isSameBuild(v.running, v.Wanted)
	}
	source := "its tag has now"
	if v.desired.Lookup.Digest != "" {
		source = v.desired.GivenBy + " gives"
	}
	switch {
	case v.fault != nil && v.fault.Check == report.Offline && v.Wanted != "":
		v.set(report.Unknown, "its imageID is not the digest that "+source+
			"; this run is offline, and only the registry can tell if it is another name of that build")
	case v.fault != nil && v.fault.Check == report.Offline:
		v.set(report.Unknown, "this run is offline, and only the registry knows what its tag has now")
	case v.fault != nil:
		v.set(report.Unknown, v.fault.Message)
	case isSame:
		v.set(report.Current, "it runs the build that "+source)
	default:
		v.set(report.Stale, "it does not run the build that "+source)
	}
}

func (v *verdict) set(state report.State, reason string) {
	v.State = state
	v.Reason = reason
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
