// Package pipeline runs a policy over streams of manifests:
//
//	objects -> image fields -> decisions -> look-ups -> edits -> splice -> verify -> checks
//
// The unit of work is a document, or an item of a List. Each goes through on
// its own, in parallel with others, and leaves only its splices and findings
// behind. One that needs a registry's answer waits, and goes through
// again after each round of answers.
package pipeline

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/jobs"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// MaxAliasValues bounds what aliases may add to the objects that are kept for
// expressions, where they cannot share one value.
const MaxAliasValues = 500_000

// Options says how to run. Policy must be set.
type Options struct {
	Policy *policy.Policy
	// Namespace is that of objects that state none.
	Namespace string
	// UnderGitOps says that Argo CD or Flux will apply the result, and re-run a Job after its TTL.
	UnderGitOps bool
	// Replaces reports an object that the host creates anew when it changes. It may be nil.
	Replaces func(*manifest.Object) bool
	// LeavesHooks takes Helm's hooks as they are written, since Helm 3 never passes them to the filter.
	LeavesHooks bool
	// MayLackHooks says that the input may be what Helm 3 does pass.
	MayLackHooks bool
	// AsFunction says that kustomize is still at work on the input.
	AsFunction bool
	// Builds says where tags and digests come from. Its zero value has none.
	Builds builds.Sources
	// Resolver may be nil, which forbids look-ups.
	Resolver *lookups.Resolver
	// NeedObjects makes input without objects a finding.
	NeedObjects bool
	// ParseAll also parses the CustomResourceDefinitions that no entry can read.
	ParseAll bool
	// FillsMirror says that the pairs will be copied, so that two of them must not share a target.
	FillsMirror bool
	// WholeLists parses each List as one document.
	WholeLists bool
	// KeepChanges and KeepImages fill those parts of the result, at a cost in memory.
	KeepChanges, KeepImages bool
}

// run is one go at the inputs.
type run struct {
	Options
	rules              *images.Rules
	generated          manifest.Generated
	waiters            func() jobs.Waiters
	skipsCRDs          bool
	wantsSuspects      bool
	selectsByContainer bool
	// These two are for the enforced layer alone, if there is one.
	enforcedRules              *images.Rules
	enforcedSelectsByContainer bool
	tasks                      []task
	lists                      []*splitList
	// valuesLeft counts down the values that may still be kept for expressions.
	valuesLeft  atomic.Int64
	skippedCRDs atomic.Int32
}

// Run applies the policy. Faults of the input are findings; the error is ctx's or the resolver's.
func Run(ctx context.Context, inputs []source.Input, options Options) (*Result, error) {
	result := &Result{enforced: options.Policy.Enforced}
	for _, in := range inputs {
		result.Add(in.Faults...)
	}
	if result.Findings != nil {
		return result, nil
	}
	if options.Resolver == nil {
		options.Resolver = &lookups.Resolver{}
	}
	r := firstPass(ctx, inputs, options)
	if err := r.resolve(ctx); err != nil {
		return nil, err
	}
	r.evaluateDeferred(ctx, nil)
	if enforced := options.Policy.Enforced; enforced != nil {
		r.evaluateDeferred(ctx, enforced)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result.collect(r)
	return result, nil
}

// firstPass takes every task as far as it goes without a registry. If a List
// turns out not to split, it starts over, so that nothing of that split counts.
func firstPass(ctx context.Context, inputs []source.Input, options Options) *run {
	whole := map[*yamledit.Document]bool{}
	for {
		r := newRun(inputs, options, whole)
		parallel.Each(ctx, r.tasks, r.process)
		before := len(whole)
		for _, list := range r.lists {
			if list.needsWholeParse() {
				whole[list.document] = true
			}
		}
		if len(whole) == before {
			return r
		}
	}
}

func newRun(inputs []source.Input, options Options, whole map[*yamledit.Document]bool) *run {
	r := &run{
		Options:            options,
		wantsSuspects:      options.KeepImages || options.Policy.ChecksSuspects(),
		skipsCRDs:          !options.ParseAll && !options.Policy.MayRead(manifest.CRDGroup, manifest.CRDKind),
		selectsByContainer: options.Policy.SelectsByContainer(),
	}
	r.valuesLeft.Store(MaxAliasValues)
	for i := range inputs {
		in := &inputs[i]
		// Without aliases, no value takes less than a byte.
		r.valuesLeft.Add(int64(len(in.Text)))
		r.tasks = slices.Grow(r.tasks, len(in.Documents))
		for j := range in.Documents {
			doc := &in.Documents[j]
			if list := in.Lists[doc]; list != nil && !options.WholeLists && !whole[doc] {
				r.addItems(in, &splitList{List: list, document: doc})
			} else {
				r.tasks = append(r.tasks, newTask(in, doc, nil))
			}
		}
	}
	r.rules = images.NewRules(options.Policy, options.Builds)
	r.rules.Accounts = r.accounts()
	r.rules.LeavesHooks = options.LeavesHooks
	r.generated = r.generatedNames()
	r.waiters = sync.OnceValue(r.findWaiters)
	if enforced := options.Policy.Enforced; enforced != nil {
		r.enforcedRules = images.NewRules(enforced.Alone, options.Builds)
		r.enforcedRules.IsEnforced = true
		r.enforcedSelectsByContainer = enforced.Alone.SelectsByContainer()
	}
	return r
}

func (r *run) addItems(in *source.Input, list *splitList) {
	r.lists = append(r.lists, list)
	r.tasks = slices.Grow(r.tasks, len(list.Items))
	for i := range list.Items {
		r.tasks = append(r.tasks, newTask(in, &list.Items[i], list))
	}
}

// resolve answers all pending look-ups together, and repeats the tasks that asked.
func (r *run) resolve(ctx context.Context) error {
	isAnswered := false
	return r.Resolver.Rounds(ctx, func() (pending []lookup.Request) {
		if isAnswered {
			parallel.Each(ctx, r.tasks, func(t *task) {
				if t.pending != nil {
					r.process(t)
				}
			})
		}
		isAnswered = true
		for i := range r.tasks {
			pending = append(pending, r.tasks[i].pending...)
		}
		return pending
	})
}

// evaluateDeferred evaluates the expressions that read the whole input: those of
// the enforced layer, or with nil the others.
func (r *run) evaluateDeferred(ctx context.Context, enforced *policy.Enforced) {
	deferredBy := func(t *task) []*checks.DeferredObject {
		return slices.DeleteFunc(slices.Clone(t.deferred),
			func(h *checks.DeferredObject) bool { return h.IsEnforced != (enforced != nil) })
	}
	var deferred, passed []*checks.DeferredObject
	for i := range r.tasks {
		t := &r.tasks[i]
		own := deferredBy(t)
		deferred = append(deferred, own...)
		if !t.isLeftHook {
			passed = append(passed, own...)
		}
	}
	if deferred == nil || r.valuesLeft.Load() < 0 {
		return
	}
	// The filter never sees the hooks, so an expression about any other object must not see them either.
	forPassed := checks.Gather(passed)
	forHooks := forPassed
	if len(deferred) > len(passed) {
		forHooks = checks.Gather(deferred)
	}
	parallel.Each(ctx, r.tasks, func(t *task) {
		everything := forPassed
		if t.isLeftHook {
			everything = forHooks
		}
		for _, object := range deferredBy(t) {
			for _, verdict := range everything.Evaluate(object) {
				if enforced != nil {
					verdict = enforced.Attribute(verdict)
				}
				t.verdicts = append(t.verdicts, verdict)
			}
		}
	})
}
