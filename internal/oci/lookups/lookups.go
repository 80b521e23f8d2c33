// Package lookups is the phase in which registries are asked. Rules do no I/O:
// they put their look-ups here, and are run again once those are answered. An
// answer may lead to a new look-up, so the phase takes rounds.
package lookups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Resolver holds the answers of one run. Its zero value is offline.
type Resolver struct {
	Connect lookup.Connect
	Hosts   []lookup.Host
	// Timeout bounds all rounds together, from the first. Zero is no bound.
	Timeout time.Duration
	// TimesEachRound gives each round that much time instead.
	TimesEachRound bool

	registry lookup.Registry
	deadline time.Time
	answers  map[lookup.Request]lookup.Answer
}

// Pause ends the deadline, for a run that turns to other long work. The next round starts a new one.
func (r *Resolver) Pause() { r.deadline = time.Time{} }

// Lookups gives one worker the answers so far, and collects what it still needs.
type Lookups struct {
	resolver *Resolver
	// Pending lists what was asked and is not answered yet. While there is any, the worker's results are thrown away.
	Pending []lookup.Request
}

// Lookups may be used concurrently with others, within one attempt of Rounds.
func (r *Resolver) Lookups() *Lookups { return &Lookups{resolver: r} }

// Digest asks for the digest of a normalised reference. Both results are empty while the look-up is pending.
func (q *Lookups) Digest(ref imageref.Ref) (string, *report.Fault) {
	answer := q.ask(lookup.Digest, ref)
	return answer.Digest, answer.Fault
}

// IsIndex reports whether the answer to Digest says that ref has an image for each platform.
func (q *Lookups) IsIndex(ref imageref.Ref) bool { return q.ask(lookup.Digest, ref).IsIndex }

// Platforms asks for the platforms that an image offers.
func (q *Lookups) Platforms(ref imageref.Ref) ([]string, *report.Fault) {
	answer := q.ask(lookup.Platforms, ref)
	return answer.Platforms, answer.Fault
}

// Contents asks for the digests that an image holds.
func (q *Lookups) Contents(ref imageref.Ref) (lookup.ImageContents, *report.Fault) {
	answer := q.ask(lookup.Contents, ref)
	return answer.Contents, answer.Fault
}

// Build asks what an image says of its build.
func (q *Lookups) Build(ref imageref.Ref) (report.Build, *report.Fault) {
	answer := q.ask(lookup.Build, ref)
	return answer.Build, answer.Fault
}

// Tags asks for those of a normalised repository. Once it is answered, it has a list or a fault.
func (q *Lookups) Tags(repository string) ([]string, *report.Fault) {
	answer := q.ask(lookup.Tags, imageref.Ref{Repository: repository})
	return answer.Tags, answer.Fault
}

// Signature asks whether signer has signed the digest of ref. A no is the fault report.ImageUnsigned.
func (q *Lookups) Signature(ref imageref.Ref, signer *lookup.Signer) (bool, *report.Fault) {
	answer := q.answerTo(lookup.Request{Kind: lookup.Signature, Reference: ref.WithTag("").String(), Signer: signer})
	return answer.IsSigned, answer.Fault
}

func (q *Lookups) ask(kind lookup.Kind, ref imageref.Ref) lookup.Answer {
	tag := ""
	if ref.Digest == "" && kind != lookup.Tags {
		tag = ref.EffectiveTag()
	}
	return q.answerTo(lookup.Request{Kind: kind, Reference: ref.WithTag(tag).String()})
}

func (q *Lookups) answerTo(request lookup.Request) lookup.Answer {
	answer, isAnswered := q.resolver.answers[request]
	if !isAnswered {
		q.Pending = append(q.Pending, request)
	}
	return answer
}

// Rounds calls attempt, answers the pending look-ups that it returns, and repeats that until there are none.
func (r *Resolver) Rounds(ctx context.Context, attempt func() []lookup.Request) error {
	for {
		pending := attempt()
		if err := ctx.Err(); err != nil || len(pending) == 0 {
			return err
		}
		if err := r.answer(ctx, pending); err != nil {
			return err
		}
	}
}

func (r *Resolver) answer(ctx context.Context, requests []lookup.Request) error {
	requests = distinct(requests)
	answers, err := r.fetch(ctx, slices.Clone(requests))
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case len(answers) != len(requests):
		return errors.New("the registry client did not give one answer for each request")
	}
	if r.answers == nil {
		r.answers = map[lookup.Request]lookup.Answer{}
	}
	for i, request := range requests {
		r.answers[request] = vetted(request, answers[i])
	}
	return nil
}

// distinct also sorts, so that a client sees the same for the same input.
func distinct(requests []lookup.Request) []lookup.Request {
	seen := map[lookup.Request]bool{}
	requests = slices.DeleteFunc(requests, func(request lookup.Request) bool {
		isRepeat := seen[request]
		seen[request] = true
		return isRepeat
	})
	slices.SortStableFunc(requests, func(a, b lookup.Request) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Reference, b.Reference))
	})
	return requests
}

func (r *Resolver) fetch(ctx context.Context, requests []lookup.Request) ([]lookup.Answer, error) {
	if r.Connect == nil {
		return refusals(requests), nil
	}
	if r.registry == nil {
		registry, err := r.Connect(r.Hosts)
		if err != nil {
			return nil, err
		}
		r.registry = registry
	}
	if r.deadline.IsZero() || r.TimesEachRound {
		r.deadline = time.Now().Add(r.Timeout)
	}
	if r.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, r.deadline)
		defer cancel()
	}
	return r.registry.Answer(ctx, requests)
}

func refusals(requests []lookup.Request) []lookup.Answer {
	answers := make([]lookup.Answer, len(requests))
	for i, request := range requests {
		message := fmt.Sprintf("this run is offline, so it cannot ask for %s; use the lock file, or allow look-ups",
			request.Reference)
		answers[i].Fault = &report.Fault{Check: report.Offline, Message: message}
	}
	return answers
}

// vetted keeps a client from putting anything but a digest or a tag into the output, and
// from giving a fault the id of a check that a policy can turn off.
func vetted(request lookup.Request, answer lookup.Answer) lookup.Answer {
	fault := answer.Fault
	switch {
	case fault == nil && request.Kind == lookup.Digest && !imageref.IsDigest(answer.Digest):
		fault = &report.Fault{
			Check: report.ImageNotFound, Message: "the resolver gave no valid digest for " + request.Reference,
		}
	case fault == nil && request.Kind == lookup.Tags:
		return lookup.Answer{Tags: validTags(answer.Tags)}
	case fault == nil && request.Kind == lookup.Signature && !answer.IsSigned:
		fault = &report.Fault{Check: report.ImageUnsigned, Message: "the registry client did not confirm a signature"}
	case fault == nil:
		return answer
	case fault.Check == report.ImageUnsigned && request.Kind == lookup.Signature:
	case fault.Check != report.ImageNotFound && fault.Check != report.Offline && !IsRegistryFailure(fault.Check):
		fault = &report.Fault{Check: report.RegistryUnreachable, Message: fault.Message}
	}
	return lookup.Answer{Fault: fault}
}

// validTags is never nil.
func validTags(listed []string) []string {
	valid := make([]string, 0, len(listed))
	for _, tag := range listed {
		if imageref.IsTag(tag) {
			valid = append(valid, tag)
		}
	}
	return valid
}

// IsRegistryFailure reports whether id means that a registry gave no answer about an image.
func IsRegistryFailure(id string) bool {
	return slices.Contains([]string{
		report.RegistryAuth, report.CredentialHelper, report.RegistryRateLimit, report.RegistryCertificate,
		report.RegistryTimeout, report.RegistryUnreachable,
	}, id)
}
