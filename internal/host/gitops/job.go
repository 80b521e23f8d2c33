package gitops

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/host/argocd"
	"github.com/pinfloat/pinfloat/internal/host/flux"
	"github.com/pinfloat/pinfloat/internal/host/helm"
	"github.com/pinfloat/pinfloat/internal/host/program"
	"github.com/pinfloat/pinfloat/internal/host/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/images"
)

// job is one release in one part.
type job struct {
	parent *Part
	key    checks.ReleaseKey
	name   string
	// object is the release as its host will read it, in the stream input.
	object       *manifest.Object
	input        *source.Input
	isForOverlay bool
	// One of these two is set, unless there is a failure.
	application *argocd.Application
	helmRelease *flux.HelmRelease
	// isRepeat is set where an earlier job renders the same release.
	isRepeat bool

	parts   []*Part
	doubts  []string
	failure error
}

func (j *job) render(ctx context.Context, renderer *release.Renderer) {
	switch {
	case j.failure != nil, j.isRepeat:
		return
	case j.application != nil:
		j.failure = j.renderApplication(ctx, renderer)
	default:
		j.failure = j.renderHelmRelease(ctx, renderer)
	}
	if j.failure == nil && j.isEmpty() {
		renderer.Doubt("it renders no objects, so nothing is checked; its path or a value may be wrong")
	}
	j.doubts = renderer.Doubts
}

func (j *job) renderApplication(ctx context.Context, renderer *release.Renderer) error {
	outputs, err := j.application.Render(ctx, renderer)
	var byArgoCD *Part
	for _, output := range outputs {
		part := byArgoCD
		if part == nil || output.Plugin != nil {
			part = j.addPart(manifest.Application, j.application.Spec.Destination.Namespace)
			part.Plugin = output.Plugin
			part.Bypass = images.ArgoCDApplication
		}
		if output.IsRemoteChart {
			part.Bypass = images.ArgoCDRemoteChart
		}
		if output.Plugin == nil {
			byArgoCD = part
		}
		part.take(output.Inputs)
	}
	return err
}

func (j *job) renderHelmRelease(ctx context.Context, renderer *release.Renderer) error {
	if err := j.helmRelease.CheckExactVersion(); err != nil && j.isForOverlay {
		return err
	}
	rendered, err := j.helmRelease.Render(ctx, renderer)
	if err != nil {
		return err
	}
	manifests, err := rendered.Deployed(ctx, renderer.Tools)
	if err != nil {
		return err
	}
	part := j.addPart(manifest.HelmRelease, rendered.Namespace)
	part.Bypass = images.FluxHelmRelease
	if rendered.LeavesHooks() {
		part.HookBypass = images.FluxHook
	}
	if j.isForOverlay {
		part.Flux = rendered
	}
	var reader source.Reader
	err = reader.Read(source.ChartStream, bytes.NewReader(manifests))
	part.take(reader.Inputs)
	return err
}

func (j *job) addPart(kind manifest.ReleaseKind, namespace string) *Part {
	part := &Part{Namespace: namespace, Release: j.name, Kind: kind, Parent: j.parent, Key: j.key}
	j.parts = append(j.parts, part)
	return part
}

func (p *Part) take(inputs []source.Input) {
	for _, input := range inputs {
		p.Inputs = append(p.Inputs, input.InRelease(p.Release))
	}
}

func (j *job) isEmpty() bool {
	for _, part := range j.parts {
		for _, input := range part.Inputs {
			if len(input.Documents)+len(input.Faults) > 0 {
				return false
			}
		}
	}
	return true
}

func (j *job) rendering() checks.Rendering {
	rendering := checks.Rendering{
		Doubts: j.doubts, IsUnanswered: errors.Is(j.failure, helm.ErrNoAnswer), IsRepeat: j.isRepeat,
	}
	if j.failure != nil {
		rendering.Fault = Cause(j.failure)
	}
	return rendering
}

// Cause puts an error on one line, without the login that a URL in it may hold.
func Cause(err error) string {
	text := err.Error()
	if failure, ok := errors.AsType[*program.Failure](err); ok {
		text = strings.Replace(text, failure.Error(), failure.Brief(), 1)
	}
	text = regexp.MustCompile(`://[^/\s]*@`).ReplaceAllString(text, "://")
	return strings.Join(strings.Fields(text), " ")
}
