// Package status compares what pods run with what they should run.
package status

import (
	"cmp"
	"context"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/resolve"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/review"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Options says what should run.
type Options struct {
	Policy *policy.Policy
	Locked lock.Entries
	// Namespace is that of pods that state none.
	Namespace string
	Resolver  *resolve.Resolver
	// AllowEmpty accepts input without pods.
	AllowEmpty bool
}

// Result has no containers if the input is at fault.
type Result struct {
	Containers []report.Container
	// Findings tells of faulty input, and of each registry that gave no answer.
	Findings []report.Finding
}

// inquiry is one container on its way to a verdict.
type inquiry struct {
	report.Container
	running imageID
	wanted  images.Wanted
	// whyNoPolicy and whyNoDigest say why the wanted or the running image is unknown.
	whyNoPolicy, whyNoDigest string
	// fault is what kept a registry from deciding.
	fault *report.Fault
}

// Of judges each container of the pods in inputs, in their order. The error is ctx's or the resolver's.
func Of(ctx context.Context, inputs []source.Input, options Options) (Result, error) {
	pods, faults := readPods(ctx, inputs)
	if pods == nil && faults == nil && !options.AllowEmpty {
		faults = []report.Finding{{Check: report.NoObjects, Severity: report.Error,
			Message: "the input has no pods; pipe in kubectl get pods -o json (--allow-empty accepts this)"}}
	}
	if faults != nil || ctx.Err() != nil {
		return Result{Findings: faults}, ctx.Err()
	}
	inquiries, err := inquire(ctx, pods, options)
	if err != nil {
		return Result{}, err
	}
	err = options.Resolver.Rounds(ctx, func() (open []lookup.Request) {
		for i := range inquiries {
			questions := options.Resolver.Questions()
			inquiries[i].judge(questions)
			open = append(open, questions.Open...)
		}
		return open
	})
	if err != nil {
		return Result{}, err
	}
	return collect(inquiries), nil
}

// inquire does all that needs no registry.
func inquire(ctx context.Context, pods []*pod, options Options) ([]inquiry, error) {
	rules := images.NewRules(options.Policy, images.Lock{Entries: options.Locked, IsOptional: true, IsRecord: true}, nil, false)
	type work struct {
		pod       *pod
		inquiries []inquiry
		err       error
	}
	byPod := make([]work, len(pods))
	for i, p := range pods {
		byPod[i].pod = p
	}
	parallel.Each(ctx, byPod, func(w *work) { w.inquiries, w.err = inquireAbout(w.pod, rules, options) })
	var inquiries []inquiry
	for _, w := range byPod {
		if w.err != nil {
			return nil, w.err
		}
		inquiries = append(inquiries, w.inquiries...)
	}
	return inquiries, ctx.Err()
}

func inquireAbout(p *pod, rules *images.Rules, options Options) (inquiries []inquiry, err error) {
	if p.isFinished() {
		return nil, nil
	}
	subject, err := subjectFor(p, options)
	if err != nil {
		return nil, err
	}
	for _, c := range p.containers() {
		q := inquiry{running: parseImageID(c.status.ImageID)}
		q.Container = report.Container{Namespace: subject.Namespace, Pod: p.Metadata.Name, Name: c.Name, Owner: subject.Kind + "/" + subject.Name}
		q.Image = shown(c.Image)
		q.Running = q.running.digest
		if q.Running == "" {
			q.whyNoDigest = c.whyNotStarted()
		}
		if running := c.status.State.Running; running != nil {
			q.Started = running.StartedAt
		}
		q.wanted, q.whyNoPolicy = wantedBy(rules, options.Policy, subject, c)
		inquiries = append(inquiries, q)
	}
	return inquiries, nil
}

func shown(image string) string {
	safe, _ := imageref.Show(image)
	return cmp.Or(safe, review.Withheld)
}

func (q *inquiry) judge(questions *resolve.Questions) {
	q.Wanted = q.wanted.Lookup.Digest
	switch {
	case q.whyNoPolicy != "":
		q.conclude(report.Unknown, q.whyNoPolicy)
	case q.wanted.Instead != "":
		// The verdict does not hang on this answer.
		_ = q.askForTag(questions)
		q.conclude(report.Stale, "the policy would write "+q.wanted.Instead)
	case q.whyNoDigest != "":
		q.conclude(report.Unknown, q.whyNoDigest)
	default:
		q.compare(questions)
	}
}

func (q *inquiry) askForTag(questions *resolve.Questions) (fault *report.Fault) {
	if q.Wanted == "" {
		q.Wanted, fault = questions.Digest(q.wanted.Lookup)
	}
	return fault
}

func (q *inquiry) compare(questions *resolve.Questions) {
	isSame := false
	q.fault = q.askForTag(questions)
	if q.Wanted != "" {
		isSame, q.fault = comparison{questions, q.wanted.Lookup.Repository}.isSameBuild(q.running, q.Wanted)
	}
	source := "its tag has now"
	if q.wanted.Lookup.Digest != "" {
		source = q.wanted.GivenBy + " gives"
	}
	switch {
	case q.fault != nil && q.fault.Check == report.Offline && q.Wanted != "":
		q.conclude(report.Unknown, "its imageID is not the digest that "+source+"; this run is offline, and only the registry can tell if it is another name of that build")
	case q.fault != nil && q.fault.Check == report.Offline:
		q.conclude(report.Unknown, "this run is offline, and only the registry knows what its tag has now")
	case q.fault != nil:
		q.conclude(report.Unknown, q.fault.Message)
	case isSame:
		q.conclude(report.Current, "it runs the build that "+source)
	default:
		q.conclude(report.Stale, "it does not run the build that "+source)
	}
}

func (q *inquiry) conclude(state report.State, reason string) {
	q.State = state
	q.Reason = reason
}

func collect(inquiries []inquiry) Result {
	result := Result{Containers: make([]report.Container, len(inquiries))}
	told := map[report.Fault]bool{}
	for i, q := range inquiries {
		result.Containers[i] = q.Container
		if q.fault != nil && checkid.IsRegistrySilence(q.fault.Check) && !told[*q.fault] {
			told[*q.fault] = true
			result.Findings = append(result.Findings, report.Finding{Check: q.fault.Check, Severity: report.Error, Message: q.fault.Message})
		}
	}
	return result
}
