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
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/jobs"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// MaxAliasValues bounds what aliases may add to the objects that are kept for
// expressions, where they cannot share one value.
const MaxAliasValues = 500_000

// run is one go at a part.
type run struct {
	Part
	rules              *images.Rules
	generated          manifest.Generated
	waiters            func() jobs.Waiters
	upgradeScripts     func() checks.UpgradeScripts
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

// Part is streams that are deployed together. Expressions see one part, and no other.
type Part struct {
	Inputs []streams.Input
	Options
}

// Run applies the policy to one part.
func Run(ctx context.Context, inputs []streams.Input, options Options) (*Result, error) {
	return RunParts(ctx, []Part{{inputs, options}})
}

// RunParts gives one result for all parts, which share the first one's Resolver and enforced layer.
// Faults of the input are findings; the error is ctx's or the resolver's.
func RunParts(ctx context.Context, parts []Part) (*Result, error) {
	resolver := cmp.Or(parts[0].Resolver, &lookups.Resolver{})
	runs := make([]run, len(parts))
	for i, part := range parts {
		runs[i].Part = part
		runs[i].Resolver = resolver
	}
	parallel.Each(ctx, runs, func(r *run) { r.firstPass(ctx) })
	if err := resolve(ctx, runs, resolver); err != nil {
		return nil, err
	}
	parallel.Each(ctx, runs, func(r *run) {
		r.evaluateDeferred(ctx, nil)
		if enforced := r.Policy.Enforced; enforced != nil {
			r.evaluateDeferred(ctx, enforced)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result := &Result{enforced: parts[0].Policy.Enforced}
	result.collect(runs)
	return result, nil
}

// firstPass takes every task as far as it goes without a registry. If a List
// turns out not to split, it starts over, so that nothing of that split counts.
func (r *run) firstPass(ctx context.Context) {
	whole := map[*yamledit.Document]bool{}
	for {
		r.start(whole)
		parallel.Each(ctx, r.tasks, r.process)
		before := len(whole)
		for _, list := range r.lists {
			if list.needsWholeParse() {
				whole[list.document] = true
			}
		}
		if len(whole) == before {
			return
		}
	}
}

// start drops all earlier work. It leaves a part that cannot be read without tasks.
func (r *run) start(whole map[*yamledit.Document]bool) {
	options, inputs := r.Options, r.Inputs
	*r = run{
		Part:               r.Part,
		wantsSuspects:      options.Keep&Images != 0 || options.Policy.ChecksSuspects(),
		skipsCRDs:          options.Purpose != ToCheck && !options.Policy.MayRead(manifest.CRDGroup, manifest.CRDKind),
		selectsByContainer: options.Policy.SelectsByContainer(),
	}
	if slices.ContainsFunc(inputs, func(in streams.Input) bool { return in.Faults != nil }) {
		inputs = nil
	}
	r.valuesLeft.Store(MaxAliasValues)
	for i := range inputs {
		in := &inputs[i]
		// Without aliases, no value takes less than a byte.
		r.valuesLeft.Add(int64(len(in.Text)))
		r.tasks = slices.Grow(r.tasks, len(in.Documents))
		for j := range in.Documents {
			doc := &in.Documents[j]
			if list := in.Lists[doc]; list != nil && !whole[doc] {
				r.addItems(in, &splitList{List: list, document: doc})
			} else {
				r.tasks = append(r.tasks, newTask(in, doc, nil))
			}
		}
	}
	r.rules = images.NewRules(options.Policy, options.Builds)
	r.rules.Accounts = r.accounts()
	r.rules.LockFile = options.LockFile
	r.rules.LeavesHooks = options.leavesHooks()
	r.rules.Guessed = sync.OnceValue(r.guessedVersions)
	r.generated = r.generatedNames()
	r.waiters = sync.OnceValue(r.findWaiters)
	r.upgradeScripts = sync.OnceValue(r.findUpgradeScripts)
	if enforced := options.Policy.Enforced; enforced != nil {
		r.enforcedRules = images.NewRules(enforced.Alone, options.Builds)
		r.enforcedRules.IsEnforced = true
		r.enforcedSelectsByContainer = enforced.Alone.SelectsByContainer()
	}
}

func (r *run) addItems(in *streams.Input, list *splitList) {
	r.lists = append(r.lists, list)
	r.tasks = slices.Grow(r.tasks, len(list.Items))
	for i := range list.Items {
		r.tasks = append(r.tasks, newTask(in, &list.Items[i], list))
	}
}

// resolve answers the pending look-ups of all parts together, and repeats the tasks that asked.
func resolve(ctx context.Context, runs []run, resolver *lookups.Resolver) error {
	isAnswered := false
	return resolver.Rounds(ctx, func() (pending []lookup.Request) {
		if isAnswered {
			parallel.Each(ctx, runs, func(r *run) { r.repeatPending(ctx) })
		}
		isAnswered = true
		for i := range runs {
			for j := range runs[i].tasks {
				pending = append(pending, runs[i].tasks[j].pending...)
			}
		}
		return pending
	})
}

func (r *run) repeatPending(ctx context.Context) {
	parallel.Each(ctx, r.tasks, func(t *task) {
		if t.pending != nil {
			r.process(t)
		}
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
