// Package gitops finds the releases in some manifests, and renders them and those that they give in turn.
package gitops

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/host/argocd"
	"github.com/pinfloat/pinfloat/internal/host/flux"
	"github.com/pinfloat/pinfloat/internal/host/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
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
}

// Render returns a part for the input, and then those of the releases, level by level.
// What keeps a release from rendering is in its parent's Renderings. progress may be nil.
func Render(
	ctx context.Context, input Part, settings release.Settings, progress func(done, total int),
) ([]*Part, error) {
	tools, err := release.NewTools(ctx, settings)
	if err != nil {
		return nil, err
	}
	defer tools.Close()
	w := walk{tools: tools, progress: progress, seen: map[[sha256.Size]byte]bool{}}
	parts := []*Part{&input}
	for level, depth := parts, 1; len(level) > 0 && ctx.Err() == nil; depth++ {
		jobs := w.find(level, depth)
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
	tools   *release.Tools
	objects flux.Objects
	// seen holds a hash of each distinct release, so that an app that lists itself is rendered once.
	seen map[[sha256.Size]byte]bool

	mutex       sync.Mutex
	progress    func(done, total int)
	done, total int
}

func (w *walk) find(level []*Part, depth int) (jobs []*job) {
	for _, part := range level {
		part.Renderings = checks.Renderings{}
		for i := range part.Inputs {
			w.objects.Add(&part.Inputs[i], part.Namespace)
		}
	}
	for _, part := range level {
		for i := range part.Inputs {
			input := &part.Inputs[i]
			for _, object := range input.Objects(part.Namespace, manifest.ArgoGroup+"/", manifest.FluxHelmGroup+"/") {
				if kind := object.ReleaseKind(); kind == manifest.Application || kind == manifest.HelmRelease {
					jobs = append(jobs, w.read(part, input, object, depth))
				}
			}
		}
	}
	return jobs
}

func (w *walk) read(part *Part, input *source.Input, object *manifest.Object, depth int) *job {
	j := &job{
		parent: part, key: checks.KeyOf(input.Name, object),
		name: manifest.FullName(object.Kind, object.Namespace, object.Name),
	}
	if object.ReleaseKind() == manifest.Application {
		j.application, j.failure = argocd.ReadApplication(object)
	} else {
		j.helmRelease, j.failure = flux.ReadHelmRelease(object, input, &w.objects)
	}
	// Both were read from JSON, so they can be written as it.
	content, _ := json.Marshal([]any{j.name, j.application, j.helmRelease})
	switch identity := sha256.Sum256(content); {
	case j.failure != nil:
	case w.seen[identity]:
		j.isRepeat = true
	case depth > MaxDepth:
		j.failure = fmt.Errorf("it is past the limit of %d releases that each deploy the next", MaxDepth)
	default:
		w.seen[identity] = true
	}
	return j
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
	if w.progress != nil && done+found > 0 {
		w.progress(w.done, w.total)
	}
}
