// Package gitops finds the releases in some manifests, and renders them and those that they deploy in turn.
// The walk knows no kind of release. Each kind is one type in a package below, and one line of Kinds.
package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/pinfloat/pinfloat/internal/build"
	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
)

// MaxDepth is how many releases may lead from the input to an object.
const MaxDepth = 8

// Walk says how to render releases.
type Walk struct {
	Builder build.Builder
	Kinds   []release.Kind
	// Cluster is for the releases that do not describe theirs.
	Cluster helm.Cluster
	// Policy says where objects hold images. It may be nil.
	Policy *policy.Policy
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
	From  release.Release
	depth int
}

// Parts returns those of some results.
func Parts(results []Result) (parts []run.Part) {
	for _, result := range results {
		parts = append(parts, result.Part)
	}
	return parts
}

// Render returns a result for the input, and then those of the releases, each after the one that holds it.
// What keeps a release from rendering is in that one's Releases.
func (w Walk) Render(ctx context.Context, inputs []streams.Input, namespace string) ([]Result, error) {
	w.Policy = cmp.Or(w.Policy, &policy.Policy{})
	s := state{Walk: w, seen: map[string]bool{}}
	for i := range w.Sources {
		s.objects.Add(&w.Sources[i], namespace)
	}
	if err := s.add(Result{Part: run.Part{Inputs: inputs, Namespace: namespace}}); err != nil {
		return nil, err
	}
	for len(s.pending) > 0 && ctx.Err() == nil {
		ready := s.takeReady()
		s.renderAll(ctx, ready)
		for _, j := range ready {
			if err := s.finish(j); err != nil {
				return nil, err
			}
		}
	}
	return s.results, ctx.Err()
}

// state is one call of Render.
type state struct {
	Walk
	results []Result
	pending []*job
	objects release.Objects
	// seen holds the identity of each distinct release, so that an app that lists itself is rendered once.
	seen map[string]bool

	mutex       sync.Mutex
	done, total int
}

// job is the work on one release, which is an object of the result at parent.
type job struct {
	found
	parent int
	id     checks.ReleaseID

	release   release.Release
	parts     []run.Part
	rendering checks.Rendering
	failure   error
}

// add takes a result, and puts its releases on the work list.
func (s *state) add(result Result) (err error) {
	result.Releases = Unrendered(s.Kinds)
	result.Releases.Renderings = map[checks.ReleaseID]checks.Rendering{}
	written := s.find(result.Inputs, result.Part)
	ids := make([]checks.ReleaseID, len(written))
	for i, one := range written {
		ids[i] = checks.IDOf(one.Input.Name, one.Object)
		result.Releases.Renderings[ids[i]] = checks.Rendering{}
	}
	inputs, received := result.Inputs, written
	if s.Received != nil && written != nil {
		if inputs, err = s.Received(result.Part); err != nil {
			return err
		}
		received = s.find(inputs, result.Part)
	}
	for i := range inputs {
		s.objects.Add(&inputs[i], result.Namespace)
	}
	for i, one := range received {
		// A file may hold one object twice on one line.
		if !slices.Contains(ids[:i], ids[i]) {
			s.pending = append(s.pending, &job{found: one, parent: len(s.results), id: ids[i]})
		}
	}
	s.results = append(s.results, result)
	return nil
}

// takeReady reads the pending releases. One that refers to an object
// which no release has rendered yet stays pending, until nothing else can move.
func (s *state) takeReady() (ready []*job) {
	var waiting []*job
	for _, j := range s.pending {
		if j.release, j.failure = j.kind.Read(j.Found); errors.Is(j.failure, release.ErrAbsent) {
			waiting = append(waiting, j)
		} else {
			ready = append(ready, j)
		}
	}
	if ready == nil {
		ready, waiting = waiting, nil
	}
	s.pending = waiting
	for _, j := range ready {
		if j.failure != nil {
			continue
		}
		switch identity := j.FullName() + " " + j.release.Identity(); {
		case s.seen[identity]:
			j.rendering.IsRepeat = true
		case s.results[j.parent].depth == MaxDepth:
			j.failure = fmt.Errorf("it is past the limit of %d releases that each deploy the next", MaxDepth)
		default:
			s.seen[identity] = true
		}
	}
	return ready
}

func (s *state) renderAll(ctx context.Context, jobs []*job) {
	// With more workers than cores, those that wait for a repository leave none idle.
	var workers errgroup.Group
	workers.SetLimit(4 * runtime.GOMAXPROCS(0))
	s.count(0, len(jobs))
	for _, j := range jobs {
		workers.Go(func() error {
			if j.failure == nil && !j.rendering.IsRepeat {
				j.render(ctx, &release.Renderer{Builder: s.Builder, Cluster: s.Cluster, Policy: s.Policy})
			}
			s.count(1, 0)
			return nil
		})
	}
	// Each job keeps its own failure.
	_ = workers.Wait()
}

func (j *job) render(ctx context.Context, renderer *release.Renderer) {
	j.parts, j.failure = j.release.Render(ctx, renderer)
	hasText := func(in streams.Input) bool { return len(in.Documents)+len(in.Faults) > 0 }
	hasObjects := func(part run.Part) bool { return slices.ContainsFunc(part.Inputs, hasText) }
	if j.failure == nil && !slices.ContainsFunc(j.parts, hasObjects) {
		renderer.AddCaveats("it renders no objects, so nothing is checked; its path or a value may be wrong")
	}
	j.rendering.Caveats = renderer.Caveats
}

// finish tells a release's parent what came of it, and adds its parts.
func (s *state) finish(j *job) error {
	if j.failure != nil {
		j.rendering.Fault = Cause(j.failure)
		j.rendering.IsUnanswered = errors.Is(j.failure, fetch.ErrNoAnswer)
	}
	parent := s.results[j.parent]
	parent.Releases.Renderings[j.id] = j.rendering
	for _, part := range j.parts {
		part.Release, part.Parent, part.ID = j.FullName(), j.parent, j.id
		for i := range part.Inputs {
			part.Inputs[i] = part.Inputs[i].InRelease(part.Release)
		}
		if err := s.add(Result{part, j.release, parent.depth + 1}); err != nil {
			return err
		}
	}
	return nil
}

func (s *state) count(done, found int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.done += done
	s.total += found
	if s.Progress != nil {
		s.Progress(s.done, s.total)
	}
}

// Cause puts an error on one line, for a finding.
func Cause(err error) string { return strings.Join(strings.Fields(program.Screen(err).Error()), " ") }
