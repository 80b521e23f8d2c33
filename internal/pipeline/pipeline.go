// Package pipeline runs a policy over streams of manifests:
//
//	bytes -> documents -> objects -> sites -> decisions -> edits -> splices -> verify
//
// Each document goes through on its own, in parallel with others, and leaves
// only its splices and findings behind.
package pipeline

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/images"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/yamledit"
)

// Resolver gives the digests of normalised repo:tag references. It is called at
// most once a run, and returns an answer for each. Its error ends the run.
type Resolver func(ctx context.Context, references []string) (map[string]images.Answer, error)

// Options says how to run. Policy must be set.
type Options struct {
	Policy *policy.Policy
	// Namespace is that of objects that state none.
	Namespace string
	// UnderGitOps says that Argo CD is rendering, which would re-run a Job after its TTL.
	UnderGitOps bool
	Digests     images.Digests
	// Resolver may be nil, which forbids look-ups.
	Resolver Resolver
	// NeedObjects makes input without objects a finding.
	NeedObjects bool
	// ParseAll also parses the CustomResourceDefinitions that no entry can read.
	ParseAll bool
	// KeepChanges and KeepImages fill those parts of the result, at a cost in memory.
	KeepChanges, KeepImages bool
}

type run struct {
	Options
	rules    *images.Rules
	skipCRDs bool
}

// task is one document and what became of it.
type task struct {
	input *Input
	doc   *yamledit.Document
	outcome
}

// Run applies the policy. Faults of the input are findings; the error is ctx's or the resolver's.
func Run(ctx context.Context, inputs []Input, options Options) (*Result, error) {
	result := &Result{Inputs: inputs}
	var count int
	for _, in := range inputs {
		result.Findings, count = append(result.Findings, in.faults...), count+len(in.Documents)
	}
	if result.Findings != nil {
		return result, nil
	}
	tasks := make([]task, 0, count)
	for i := range inputs {
		in := &inputs[i]
		for j := range in.Documents {
			tasks = append(tasks, task{input: in, doc: &in.Documents[j], outcome: outcome{details: &noDetails}})
		}
	}
	r := newRun(options)
	inParallel(ctx, tasks, r.process)
	if err := r.answerQuestions(ctx, tasks); err != nil {
		return nil, err
	}
	judgeConditions(ctx, tasks)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result.collect(tasks, r)
	return result, nil
}

// answerQuestions resolves all tags together, then repeats the documents that asked.
func (r *run) answerQuestions(ctx context.Context, tasks []task) (err error) {
	var questions []string
	for i := range tasks {
		questions = append(questions, tasks[i].questions...)
	}
	if questions == nil {
		return nil
	}
	slices.Sort(questions)
	resolve := r.Resolver
	if resolve == nil {
		resolve = refuse
	}
	if r.rules.Digests.Answers, err = resolve(ctx, slices.Compact(questions)); err != nil {
		return err
	}
	inParallel(ctx, tasks, func(t *task) {
		if t.questions != nil {
			r.process(t)
		}
	})
	if ctx.Err() == nil && slices.ContainsFunc(tasks, func(t task) bool { return t.questions != nil }) {
		return errors.New("the resolver left a reference unanswered")
	}
	return nil
}

func refuse(_ context.Context, references []string) (map[string]images.Answer, error) {
	answers := map[string]images.Answer{}
	for _, reference := range references {
		answers[reference] = images.Answer{Fault: &checkid.Fault{Check: checkid.Offline,
			Message: "this run is offline, so it cannot ask for " + reference + "; use the lock file, or allow look-ups"}}
	}
	return answers, nil
}

func judgeConditions(ctx context.Context, tasks []task) {
	var objects []any
	for i := range tasks {
		objects = append(objects, tasks[i].data...)
	}
	if objects == nil {
		return
	}
	inParallel(ctx, tasks, func(t *task) {
		for _, condition := range t.conditions {
			t.findings = append(t.findings, condition.Judge(objects)...)
		}
	})
}

func inParallel(ctx context.Context, tasks []task, work func(*task)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(tasks)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(tasks) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(&tasks[i])
			}
		})
	}
	workers.Wait()
}
