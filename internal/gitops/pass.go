package gitops

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/gitops/roots"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
)

// MaxDepth is how many releases may lead from the input to an object.
const MaxDepth = 16

// pass is one go at the tree. It is a work list of releases.
type pass struct {
	Walk
	*memory
	top     *node
	jobs    []*job
	pending []*job
	objects release.Objects
	// seen holds each distinct release of a cluster, so that one that lists itself is rendered once.
	seen     map[[2]string]bool
	clusters clusters
	// deployed holds the absolute paths of the checkout's files that releases have read.
	deployed       map[string]bool
	hasChangedRoot bool
	// unrendered is what each part's Releases start as.
	unrendered checks.Releases

	mutex       sync.Mutex
	done, total int
}

// node is a part, with the jobs for the releases in it.
type node struct {
	run.Part
	jobs []*job
}

func newPass(w Walk, known *memory) *pass {
	p := &pass{Walk: w, memory: known, seen: map[[2]string]bool{}, clusters: newClusters(), deployed: map[string]bool{}}
	p.unrendered = Unrendered(w.Kinds)
	p.objects = release.Objects{
		AreApart: p.clusters.areApart, IsDeployed: func(path string) bool { return p.deployed[path] },
		Expected: known.answers,
	}
	return p
}

func (p *pass) run(ctx context.Context, start []release.Stream, namespace string) (err error) {
	for i := range p.Sources {
		start = append(start, release.Stream{Input: &p.Sources[i], Standing: release.Referenced})
	}
	input := run.Part{Namespace: namespace}
	var judged []release.Stream
	for _, stream := range start {
		if stream.Namespace = namespace; stream.Standing != release.Deployed {
			p.objects.Add(stream)
			continue
		}
		input.Inputs, judged = append(input.Inputs, *stream.Input), append(judged, stream)
	}
	if p.top, err = p.add(input, releasesIn(p.Kinds, input), judged, nil); err != nil {
		return err
	}
	for len(p.pending) > 0 && ctx.Err() == nil {
		ready := p.takeReady()
		p.renderAll(ctx, ready)
		for _, j := range ready {
			if err := p.finish(j); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// add takes a part, with the releases and the place of each of its streams, and puts the releases on the work list.
func (p *pass) add(part run.Part, written [][]held, places []release.Stream, parent *job) (_ *node, err error) {
	n := &node{Part: part}
	n.Releases = p.unrendered
	n.Releases.Renderings = map[checks.ReleaseID]checks.Rendering{}
	hasAny := false
	for _, one := range slices.Concat(written...) {
		hasAny = hasAny || one.Of.Read != nil
		n.Releases.Renderings[one.id] = checks.Rendering{}
	}
	inputs := part.Inputs
	if p.Received != nil && hasAny {
		if inputs, err = p.Received(n.Part); err != nil {
			return nil, err
		}
	}
	// A file may hold one object twice on one line.
	isTaken := map[checks.ReleaseID]bool{}
	for i, place := range places {
		place.Input, place.Namespace = &inputs[i], part.Namespace
		p.objects.Add(place)
		// What is parsed to place the releases would otherwise stay for the whole run.
		if place.Built != nil {
			own := *place.Input
			own.Built, place.Input = &streams.Built{Files: own.Built.Files}, &own
		}
		var received []release.Object
		if p.Received != nil && hasAny {
			received = p.Kinds.In(place.Input, part.Namespace)
		}
		for k, one := range written[i] {
			if k < len(received) {
				one.Object = received[k]
			}
			if one.Of.Read != nil && !isTaken[one.id] {
				isTaken[one.id] = true
				n.jobs = append(n.jobs, p.newJob(one.Object, one.id, place, n, parent))
			}
		}
	}
	p.jobs, p.pending = append(p.jobs, n.jobs...), append(p.pending, n.jobs...)
	if len(p.jobs) > release.MaxCount {
		return nil, release.ErrTooMany
	}
	return n, nil
}

func (p *pass) newJob(one release.Object, id checks.ReleaseID, place release.Stream, in *node, parent *job) *job {
	j := &job{
		Found: release.Found{Object: one.Object, Scope: place.Scope, Objects: &p.objects, Host: in.Host},
		kind:  one.Of, id: id, in: in, origin: place.PlaceOf(one.Object),
		isInWorkingTree: place.Built != nil || place.Origin.File == "",
	}
	if parent != nil {
		j.root, j.depth = parent.root, parent.depth+1
	} else {
		j.root, j.rootID = j, roots.ID{Path: place.Path, Line: one.Node.Line()}
		if deployed := p.deployedRoots[j.rootID]; deployed != nil {
			j.Object = deployed
		}
	}
	p.clusters.add(j.Scope.Cluster, j.FullName())
	return j
}

// takeReady reads the pending releases. One that may get a better answer to a reference stays pending, until nothing
// else can move. Then those go ahead that can do without one, the upper ones first, since they may bring it.
func (p *pass) takeReady() (ready []*job) {
	uppermost := MaxDepth + 1
	for _, j := range p.pending {
		j.Answers = release.Answers{}
		if j.release, j.failure = j.kind.Read(j.Found); j.failure == nil {
			uppermost = min(uppermost, j.depth)
		}
	}
	for _, isReady := range []func(*job) bool{
		func(j *job) bool { return j.Answers.AreFinal() },
		func(j *job) bool { return j.failure == nil && j.depth == uppermost },
		func(*job) bool { return true },
	} {
		ready = slices.DeleteFunc(slices.Clone(p.pending), func(j *job) bool { return !isReady(j) })
		if len(ready) > 0 {
			p.pending = slices.DeleteFunc(p.pending, isReady)
			break
		}
	}
	for _, j := range ready {
		if j.failure != nil {
			continue
		}
		j.identity = j.FullName() + " " + j.release.Identity()
		switch key := [2]string{j.Scope.Cluster, j.identity}; {
		case p.seen[key], p.changesRoot(j):
			j.isRepeat = true
		case j.depth == MaxDepth:
			j.failure = fmt.Errorf("releases may be nested %d deep, and this one is deeper", MaxDepth)
		default:
			p.seen[key] = true
		}
	}
	return ready
}

// changesRoot reports a release that is its own root once more, from the same file, but with changes such as a patch.
// That is how the root runs, so the next pass starts from it.
func (p *pass) changesRoot(j *job) bool {
	root := j.root
	if root == j || root.kind != j.kind || root.Name != j.Name ||
		!release.MayBeOneNamespace(root.Namespace, j.Namespace) ||
		!j.isInWorkingTree || p.deployedRoots[root.rootID] != nil ||
		files.RealPath(root.origin.File) != files.RealPath(j.origin.File) {
		return false
	}
	p.deployedRoots[root.rootID], p.hasChangedRoot = j.Object, true
	return true
}

func (p *pass) renderAll(ctx context.Context, jobs []*job) {
	// With more workers than cores, those that wait for a repository leave none idle.
	var workers errgroup.Group
	workers.SetLimit(4 * runtime.GOMAXPROCS(0))
	p.count(0, len(jobs))
	for _, j := range jobs {
		workers.Go(func() error {
			if j.failure == nil && !j.isRepeat {
				// A render keeps its own failure.
				j.rendered, _ = p.renders.Get(j.identity, func() (rendered, error) {
					return render(ctx, j.release, p.Renderer()), nil
				})
			}
			p.count(1, 0)
			return nil
		})
	}
	_ = workers.Wait()
}

// finish tells a release's part what came of it, and adds the release's own parts.
func (p *pass) finish(j *job) error {
	j.in.Releases.Renderings[j.id] = j.rendering()
	for _, path := range j.deployed {
		p.deployed[path] = true
	}
	for i, part := range j.parts {
		part = j.placed(part, j.FullName())
		place := release.Stream{Scope: j.Scope}
		if place.Lineage += j.Step(); part.Cluster != "" {
			place.Cluster = qualified(place.Cluster, part.Cluster)
		}
		n, err := p.add(part, j.releases[i], slices.Repeat([]release.Stream{place}, len(part.Inputs)), j)
		if err != nil {
			return err
		}
		j.nodes = append(j.nodes, n)
	}
	return nil
}

func (p *pass) count(done, found int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done += done
	p.total += found
	if p.Progress != nil {
		p.Progress(p.done, p.total)
	}
}
