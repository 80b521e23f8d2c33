package flux

import (
	"context"
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/host/kustomize"
	"github.com/pinfloat/pinfloat/internal/host/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// postRender applies postRenderers and commonMetadata to the objects that Flux passes them.
func (h *HelmRelease) postRender(ctx context.Context, renderer *release.Renderer, manifests []byte) ([]byte, error) {
	steps, err := h.transformations()
	if err != nil || steps == nil {
		return manifests, err
	}
	output, templates, hooks := splitRelease(manifests)
	var streams [][]byte
	switch strategy := h.Spec.PostRenderStrategy; strategy {
	case "", "combined":
		streams = [][]byte{append(templates, hooks...)}
	case "separate":
		streams = [][]byte{templates, hooks}
	case "nohooks":
		streams = [][]byte{templates}
		output = append(output, hooks...)
	default:
		return nil, fmt.Errorf("the postRenderStrategy %q is not understood", strategy)
	}
	for _, stream := range streams {
		for i := 0; i < len(steps) && len(stream) > 0; i++ {
			if stream, err = renderer.Transform(ctx, steps[i], stream); err != nil {
				return nil, fmt.Errorf("postRenderers: %w", err)
			}
		}
		output = append(append(output, "---\n"...), stream...)
	}
	return output, nil
}

// splitRelease sorts the documents that helm template prints. Those of the crds folders come before any template.
func splitRelease(manifests []byte) (crds, templates, hooks []byte) {
	isPastCRDs := false
	for _, document := range yamledit.Split(manifests) {
		if origin := manifest.Template(document); origin != "" {
			isPastCRDs = isPastCRDs || !strings.Contains("/"+origin, "/crds/") || strings.Contains(origin, "templates/")
		}
		part := &templates
		if !isPastCRDs {
			part = &crds
		} else if isHook(document) {
			part = &hooks
		}
		*part = append(*part, document.Text...)
	}
	return crds, templates, hooks
}

// isHook is false for a document that does not parse, which kustomize then reports.
func isHook(document yamledit.Document) bool {
	tree, err := yamledit.Parse(document)
	return err == nil && manifest.NewObject(tree.Root(), "").IsHelmHook()
}

func (h *HelmRelease) transformations() (steps []kustomize.Transformation, err error) {
	for _, entry := range h.Spec.PostRenderers {
		if entry.Kustomize == nil {
			continue
		}
		step := kustomize.Transformation{Images: entry.Kustomize.Images}
		for _, patch := range entry.Kustomize.Patches {
			step.Patches = append(step.Patches, kustomize.Patch{Patch: patch.Patch, Target: patch.Target})
		}
		steps = append(steps, step)
	}
	var common kustomize.Transformation
	for _, transformer := range []metadataTransformer{
		{Kind: "LabelTransformer", Labels: h.Spec.CommonMetadata.Labels},
		{Kind: "AnnotationsTransformer", Annotations: h.Spec.CommonMetadata.Annotations},
	} {
		if len(transformer.Labels)+len(transformer.Annotations) == 0 {
			continue
		}
		text, err := transformer.text()
		if err != nil {
			return nil, err
		}
		common.Transformers = append(common.Transformers, text)
	}
	if common.Transformers != nil {
		steps = append(steps, common)
	}
	return steps, nil
}

// metadataTransformer sets an object's own labels or annotations. commonAnnotations would reach pod templates too.
type metadataTransformer struct {
	Kind        string            `json:"kind"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

func (t metadataTransformer) text() (string, error) {
	field := "annotations"
	if t.Labels != nil {
		field = "labels"
	}
	const head = "apiVersion: builtin\nmetadata: {name: common}\nfieldSpecs: [{path: metadata/%s, create: true}]\n"
	text, err := yaml.Marshal(t)
	return fmt.Sprintf(head, field) + string(text), err
}
