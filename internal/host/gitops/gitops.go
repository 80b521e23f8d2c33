// Package gitops finds the releases in some manifests, and renders them and those that they give in turn.
package gitops

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/host/argocd"
	"github.com/pinfloat/pinfloat/internal/host/flux"
	"github.com/pinfloat/pinfloat/internal/host/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/images"
)

// MaxDepth is how many releases may lead from the input to an object.
const MaxDepth = 8

// Part is manifests that are deployed together: the input, a release, or one source of it that the plugin renders.
type Part struct {
	Inputs []source.Input
	// Namespace is that of the objects that state none.
	Namespace string
	// Renderings is what came of the releases among its objects.
	Renderings checks.Renderings

	// The rest is empty for the input. Release is the full name of the object that Key finds in Parent.
	Release string
	Kind    manifest.ReleaseKind
	Parent  *Part
	Key     checks.ReleaseKey
	// Plugin is nil unless pinfloat's plugin renders the part from Git.
	Plugin *argocd.Plugin
	// Bypass is how the part reaches the cluster without its edits. HookBypass is set where its hooks always do.
	Bypass, HookBypass *images.Bypass
	// Flux is kept only for an overlay.
	Flux *flux.Rendered
}

// Options says how to render. Its zero value is that of --render.
type Options struct {
	// Progress may be nil.
	Progress func(done, total int)
	// Sources holds objects that a HelmRelease may refer to, and that belong to no part.
	Sources []source.Input
	// Overlay is set where patches will carry the filter's edits. It returns a part's streams with those edits,
	// which may change a release's values. Only HelmReleases are rendered then, and only at an exact version.
	Overlay func(*Part) ([]source.Input, error)
}

// Render returns a part for the input, and then those of the releases, level by level.
// What keeps a release from rendering is in its parent's Renderings.
func Render(ctx context.Context, input Part, tools *release.Tools, options Options) ([]*Part, error) {
	w := walk{tools: tools, Options: options, seen: map[[sha256.Size]byte]bool{}}
	for i := range options.Sources {
		w.objects.Add(&options.Sources[i], input.Namespace)
	}
	parts := []*Part{&input}
	for level, depth := parts, 1; len(level) > 0 && ctx.Err() == nil; depth++ {
		jobs, err := w.find(level, depth)
		if err != nil {
			return nil, err
		}
		w.renderAll(ctx, jobs)
		level = nil
		for _, j := range jobs {
			j.parent.Renderings[j.key] = j.rendering()
			level = append(level, j.parts...)
		}
		parts = append(parts, level...)
	}
	return parts, ctx.Err()
}

// walk is one call of Render.
type walk struct {
	Options
	tools   *release.Tools
	objects flux.Objects
	// seen holds a hash of each distinct release, so that an app that lists itself is rendered once.
	seen map[[sha256.Size]byte]bool

	mutex       sync.Mutex
	done, total int
}

// HasReleases reports whether the part has an object that deploys others, even of a kind that is never rendered.
func (p *Part) HasReleases() bool {
	for i := range p.Inputs {
		if len(releaseObjects(&p.Inputs[i], p.Namespace)) > 0 {
			return true
		}
	}
	return false
}

func releaseObjects(input *source.Input, namespace string) []*manifest.Object {
	candidates := input.Objects(namespace,
		manifest.ArgoGroup+"/", manifest.FluxHelmGroup+"/", manifest.FluxKustomizeGroup+"/")
	return slices.DeleteFunc(candidates, func(object *manifest.Object) bool { return object.ReleaseKind() == "" })
}

// releasesIn returns those of a stream that the walk renders.
func (w *walk) releasesIn(input *source.Input, namespace string) []*manifest.Object {
	return slices.DeleteFunc(releaseObjects(input, namespace), func(object *manifest.Object) bool {
		kind := object.ReleaseKind()
		return kind != manifest.HelmRelease && (kind != manifest.Application || w.Overlay != nil)
	})
}

func (w *walk) find(level []*Part, depth int) (jobs []*job, err error) {
	for _, part := range level {
		own, err := w.list(part)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, own...)
	}
	// A release may refer to an object of any part so far, so none is read until all are listed.
	for _, j := range jobs {
		w.read(j, depth)
	}
	return jobs, nil
}

// list returns a job for each release of a part, and adds the part's objects to those that releases may refer to.
func (w *walk) list(part *Part) (jobs []*job, err error) {
	part.Renderings = checks.Renderings{}
	for i := range part.Inputs {
		input := &part.Inputs[i]
		for _, object := range w.releasesIn(input, part.Namespace) {
			key := checks.KeyOf(input.Name, object)
			part.Renderings[key] = checks.Rendering{}
			jobs = append(jobs,
				&job{parent: part, key: key, input: input, object: object, isForOverlay: w.Overlay != nil})
		}
	}
	deployed := part.Inputs
	if w.Overlay != nil && jobs != nil {
		if deployed, err = w.Overlay(part); err != nil {
			return nil, err
		}
		w.repoint(jobs, deployed, part.Namespace)
	}
	for i := range deployed {
		w.objects.Add(&deployed[i], part.Namespace)
	}
	return jobs, nil
}

// repoint gives each job its object in the filter's output, which has the same releases in the same order.
func (w *walk) repoint(jobs []*job, filtered []source.Input, namespace string) {
	for i := range filtered {
		for _, object := range w.releasesIn(&filtered[i], namespace) {
			jobs[0].input = &filtered[i]
			jobs[0].object = object
			jobs = jobs[1:]
		}
	}
}

func (w *walk) read(j *job, depth int) {
	object := j.object
	j.name = manifest.FullName(object.Kind, object.Namespace, object.Name)
	if object.ReleaseKind() == manifest.Application {
		j.application, j.failure = argocd.ReadApplication(object)
	} else {
		j.helmRelease, j.failure = flux.ReadHelmRelease(object, j.input, &w.objects)
	}
	// Both were read from JSON, so they can be written as it.
	content, _ := json.Marshal([]any{j.name, j.application, j.helmRelease})
	switch identity := sha256.Sum256(content); {
	case j.failure != nil:
	// In an overlay, each object needs patches of its own.
	case w.seen[identity] && !j.isForOverlay:
		j.isRepeat = true
	case depth > MaxDepth:
		j.failure = fmt.Errorf("it is past the limit of %d releases that each deploy the next", MaxDepth)
	default:
		w.seen[identity] = true
	}
}

func (w *walk) renderAll(ctx context.Context, jobs []*job) {
	// With more workers than cores, those that wait for a repository leave none idle.
	var workers errgroup.Group
	workers.SetLimit(2 * runtime.GOMAXPROCS(0))
	w.count(0, len(jobs))
	for _, j := range jobs {
		workers.Go(func() error {
			j.render(ctx, &release.Renderer{Tools: w.tools})
			w.count(1, 0)
			return nil
		})
	}
	// Each job keeps its own failure.
	_ = workers.Wait()
}

func (w *walk) count(done, found int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.done += done
	w.total += found
	if w.Progress != nil && done+found > 0 {
		w.Progress(w.done, w.total)
	}
}
