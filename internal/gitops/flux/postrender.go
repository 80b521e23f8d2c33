package flux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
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
	output      helm.Output
	// guessedMetadata is the part of the chart's version that is a commit or a generation, or empty.
	guessedMetadata string
}

// UnknownValue says what a placeholder stands for, and what to do.
const UnknownValue = "a value from a Secret, or a postBuild variable that no file sets; " +
	"write that value out or put it in a ConfigMap, and name the file of a Kustomization that is not in the folder"

// UnknownIn says what a text holds that will be different in the cluster, or returns "".
func (r *Rendered) UnknownIn(text string) string {
	// Labels have an underscore in place of the plus.
	version := `\d[+_]` + regexp.QuoteMeta(r.guessedMetadata) + `\b`
	switch {
	case strings.Contains(text, manifest.Placeholder):
		return UnknownValue
	case r.guessedMetadata != "" && regexp.MustCompile(version).MatchString(text):
		return "the chart's version, to which Flux adds a commit or a count under reconcileStrategy: Revision " +
			"and under valuesFiles; do without those, or set the image in the release's values"
	}
	return ""
}

// As returns the same output of Helm, after the postRenderers that the release's object has after some edits.
func (r *Rendered) As(ctx context.Context, edited *manifest.Object) (*Rendered, error) {
	settings := *r.HelmRelease
	settings.Spec.PostRenderers = nil
	if err := release.Decode(edited.Node.Get("spec", "postRenderers"), &settings.Spec.PostRenderers); err != nil {
		return nil, err
	}
	other := &Rendered{HelmRelease: &settings, output: r.output}
	return other, other.postRender(ctx)
}

func (r *Rendered) postRender(ctx context.Context) error {
	output := r.output
	crds := streams.NewInput("", helm.Join(output.CRDs))
	// Flux applies nothing else from those folders.
	r.crds = crds.Without("", func(o *manifest.Object) bool { return !o.IsCRD() }).Text
	groups := [][]helm.Document{output.Templates}
	switch strategy := r.Spec.PostRenderStrategy; strategy {
	case "", "combined":
	case "separate":
		groups = [][]helm.Document{groupOf(output.Templates, false), groupOf(output.Templates, true)}
	case noHooks:
		groups = [][]helm.Document{groupOf(output.Templates, false)}
		r.hooks = helm.Join(groupOf(output.Templates, true))
	default:
		return fmt.Errorf("the postRenderStrategy %q is not understood", strategy)
	}
	var steps []kustomize.Transformation
	for _, entry := range r.Spec.PostRenderers {
		if own := entry.Kustomize; own != nil {
			steps = append(steps, *own)
		}
	}
	for _, group := range groups {
		stream, err := kustomize.ForPostRenderer(group)
		if err == nil {
			stream, err = transform(ctx, steps, stream)
		}
		if err != nil {
			return err
		}
		r.Patchable = append(r.Patchable, stream)
	}
	return nil
}

// groupOf returns the hooks, or the other documents. Helm joins those of each
// template and splits them again, which trims all but the one that is last now.
func groupOf(documents []helm.Document, wantsHooks bool) (group []helm.Document) {
	lastOf := map[string]int{}
	for _, document := range documents {
		isHook := slices.ContainsFunc(yamledit.Split(document.Text), func(d yamledit.Document) bool {
			return hookEvents(d) != nil
		})
		if isHook != wantsHooks {
			continue
		}
		if at, isLater := lastOf[document.Source]; isLater {
			group[at].Text = bytes.TrimRight(group[at].Text, " \t\r\n")
		}
		lastOf[document.Source], group = len(group), append(group, document)
	}
	return group
}

// errPatches starts the error for one of a release's postRenderers.
var errPatches = errors.New("postRenderers")

func transform(ctx context.Context, steps []kustomize.Transformation, stream []byte) (_ []byte, err error) {
	for i := 0; i < len(steps) && len(stream) > 0; i++ {
		if stream, err = steps[i].Apply(ctx, stream); err != nil {
			return nil, fmt.Errorf("%w: %w", errPatches, err)
		}
	}
	return stream, nil
}

// Parts returns the one part that the release deploys.
func (r *Rendered) Parts() ([]run.Part, error) {
	manifests, err := r.Deployed()
	if err != nil {
		return nil, err
	}
	return r.partsOf(manifests), nil
}

func (h *HelmRelease) partsOf(manifests []byte) []run.Part {
	var reader streams.Reader
	reader.Add(streams.ChartStream, manifests)
	part := run.Part{Inputs: reader.Inputs, Namespace: h.Namespace, Host: pipeline.Flux, Bypass: releaseBypass}
	if h.Spec.PostRenderStrategy == noHooks {
		part.HookBypass = hookBypass
	}
	return []run.Part{part}
}

// Deployed returns the manifests that the release installs.
func (r *Rendered) Deployed() ([]byte, error) {
	metadata := r.Spec.CommonMetadata.With(r.originLabels)
	var manifests []byte
	for _, stream := range r.Patchable {
		stream, err := metadata.Finish(stream)
		if err != nil {
			return nil, fmt.Errorf("Flux cannot add its labels: %w", err) //nolint:staticcheck // Flux is a name.
		}
		manifests = append(manifests, stream...)
	}
	all := streams.NewInput("", append(manifests, r.hooks...))
	isIdle := func(document *yamledit.Document) bool { return r.isIdle(hookEvents(*document)) }
	return slices.Concat(r.crds, all.WithoutDocuments(isIdle).Text), nil
}
