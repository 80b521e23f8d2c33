package argocd

import (
	"bytes"
	"context"
	"io"

	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/host/checkout"
	"github.com/pinfloat/pinfloat/internal/host/helm"
	"github.com/pinfloat/pinfloat/internal/host/kustomize"
)

// Inputs takes the streams that an app renders.
type Inputs interface {
	Read(name string, stream io.Reader) error
}

// builder runs Helm and kustomize: in place for the sidecar, and aside for --render.
type builder interface {
	Template(context.Context, helm.Template) ([]byte, error)
	Build(context.Context, kustomize.Build) ([]byte, error)
}

// recipe renders one source of an app.
type recipe interface {
	render(context.Context, builder, Inputs) error
}

type sourceKind int

const (
	folderKind sourceKind = iota
	chartKind
	kustomizationKind
)

// detectKind lets a kustomization win over a chart in the same folder, as Argo CD does.
func detectKind(folder checkout.Folder) sourceKind {
	switch {
	case kustomize.FileIn(folder) != "":
		return kustomizationKind
	case folder.Has(helm.ChartFile):
		return chartKind
	}
	return folderKind
}

type chartRecipe helm.Template

func (c chartRecipe) render(ctx context.Context, with builder, inputs Inputs) error {
	rendered, err := with.Template(ctx, helm.Template(c))
	if err != nil {
		return err
	}
	return inputs.Read(source.ChartStream, bytes.NewReader(rendered))
}

type kustomizationRecipe kustomize.Build

func (k kustomizationRecipe) render(ctx context.Context, with builder, inputs Inputs) error {
	rendered, err := with.Build(ctx, kustomize.Build(k))
	if err != nil {
		return err
	}
	return inputs.Read(source.KustomizationStream, bytes.NewReader(rendered))
}
