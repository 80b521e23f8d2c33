package flux

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Rendered is a release after its own postRenderers. Flux passes them the hooks that it will not run, too.
type Rendered struct {
	*HelmRelease
	// Patchable holds the streams that one more entry of postRenderers would get, each in a call of its own.
	Patchable [][]byte
	// No post-renderer gets these.
	crds, hooks []byte
}

func (h *HelmRelease) postRender(ctx context.Context, manifests []byte) (*Rendered, error) {
	crds, templates, hooks := splitRelease(manifests)
	r := &Rendered{HelmRelease: h, crds: crds}
	switch strategy := h.Spec.PostRenderStrategy; strategy {
	case "", "combined":
		r.Patchable = [][]byte{append(templates, hooks...)}
	case "separate":
		r.Patchable = [][]byte{templates, hooks}
	case noHooks:
		r.Patchable = [][]byte{templates}
		r.hooks = hooks
	default:
		return nil, fmt.Errorf("the postRenderStrategy %q is not understood", strategy)
	}
	var steps []kustomize.Transformation
	for _, entry := range h.Spec.PostRenderers {
		if own := entry.Kustomize; own != nil {
			steps = append(steps, kustomize.Transformation{Patches: own.Patches, Images: own.Images})
		}
	}
	var err error
	r.Patchable, err = transform(ctx, steps, r.Patchable)
	return r, err
}

// Parts returns the one part that the release deploys.
func (r *Rendered) Parts(ctx context.Context) ([]run.Part, error) {
	manifests, err := r.Deployed(ctx)
	if err != nil {
		return nil, err
	}
	var reader streams.Reader
	err = reader.Read(streams.ChartStream, bytes.NewReader(manifests))
	part := run.Part{Inputs: reader.Inputs, Namespace: r.Namespace, Host: pipeline.Flux, Bypass: releaseBypass}
	if r.Spec.PostRenderStrategy == noHooks {
		part.HookBypass = hookBypass
	}
	return []run.Part{part}, err
}

// Deployed returns the manifests that the release installs, with last as further entries of its postRenderers.
func (r *Rendered) Deployed(ctx context.Context, last ...kustomize.Transformation) ([]byte, error) {
	if common := r.Spec.CommonMetadata; len(common.Labels)+len(common.Annotations) > 0 {
		last = append(last, kustomize.Transformation{Metadata: common})
	}
	patched, err := transform(ctx, last, r.Patchable)
	if err != nil {
		return nil, err
	}
	output := slices.Clone(r.crds)
	for _, document := range splitWhole(slices.Concat(slices.Concat(patched...), r.hooks)) {
		if !r.isIdle(hookEvents(document.Document)) {
			output = append(output, document.whole...)
		}
	}
	return output, nil
}

func transform(ctx context.Context, steps []kustomize.Transformation, texts [][]byte) ([][]byte, error) {
	texts = slices.Clone(texts)
	for i := range texts {
		for j := 0; j < len(steps) && len(texts[i]) > 0; j++ {
			transformed, err := steps[j].Apply(ctx, texts[i])
			if err != nil {
				return nil, fmt.Errorf("postRenderers: %w", err)
			}
			texts[i] = append([]byte("---\n"), transformed...)
		}
	}
	return texts, nil
}

// wholeDocument has in whole its text, after the comments and markers that follow the document before it.
type wholeDocument struct {
	yamledit.Document
	whole []byte
}

func splitWhole(stream []byte) (documents []wholeDocument) {
	start := 0
	for _, document := range yamledit.Split(stream) {
		end := document.Offset + len(document.Text)
		documents = append(documents, wholeDocument{document, stream[start:end]})
		start = end
	}
	return documents
}

// template also finds Helm's comment where a template starts with a marker, which cuts that comment off.
func (d wholeDocument) template() string {
	return manifest.Template(yamledit.Document{Head: d.whole[:len(d.whole)-len(d.Text)+len(d.Head)]})
}

// splitRelease sorts the documents that helm template prints. Those of the crds folders come before any template.
func splitRelease(manifests []byte) (crds, templates, hooks []byte) {
	isPastCRDs := false
	for _, document := range splitWhole(manifests) {
		if origin := document.template(); origin != "" {
			isPastCRDs = isPastCRDs || !strings.Contains("/"+origin, "/crds/") || strings.Contains(origin, "templates/")
		}
		part := &templates
		if !isPastCRDs {
			part = &crds
		} else if hookEvents(document.Document) != nil {
			part = &hooks
		}
		*part = append(*part, document.whole...)
	}
	return crds, templates, hooks
}
