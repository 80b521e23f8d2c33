package flux

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/rendercache"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// HelmRelease is all that decides what a HelmRelease deploys, with what it refers to.
type HelmRelease struct {
	// Name and Namespace are those of the Helm release. Namespace is empty if the input does not say.
	Name, Namespace string
	Spec            releaseSpec
	Actions         actions
	Chart           chartSource
	// Values holds valuesFrom and values, merged. Caveats tells of the references that were left out.
	Values  release.Values
	Caveats []string
	// Secrets names those for which Values has placeholders. known is Values without them.
	Secrets []string
	known   release.Values
	// originLabels are those by which Flux knows the release's objects.
	originLabels map[string]string
}

// ReadHelmRelease also finds the objects that it refers to.
func ReadHelmRelease(object release.Found) (_ *HelmRelease, err error) {
	h, spec := &HelmRelease{}, object.Node.Get("spec")
	if err := cmp.Or(release.DecodeStrict(spec.Data(), &h.Spec), release.Decode(spec, &h.Actions)); err != nil {
		return nil, err
	}
	h.Name = releaseName(object.Name, h.Spec)
	h.Namespace = cmp.Or(h.Spec.TargetNamespace, object.Namespace)
	h.originLabels, h.Spec.Values = ownerLabels(manifest.FluxHelmGroup, object), nil
	if err := release.DecodeStrict(dataOf(object, object.Node.Get("spec", "values")), &h.Spec.Values); err != nil {
		return nil, err
	}
	find := finderFor(object)
	if h.Chart, err = findChart(h.Spec, find); err != nil {
		return nil, err
	}
	return h, h.mergeValues(find)
}

func releaseName(name string, spec releaseSpec) string {
	const longest, kept, hashBytes = 53, 40, 6
	if spec.TargetNamespace != "" {
		name = spec.TargetNamespace + "-" + name
	}
	if name = cmp.Or(spec.ReleaseName, name); len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name[:kept], sum[:hashBytes])
}

// Identity covers what the release refers to, too.
func (h *HelmRelease) Identity() string { return release.HashOf(h) }

// Render returns the release's one part.
func (h *HelmRelease) Render(ctx context.Context, renderer *release.Renderer) ([]run.Part, error) {
	manifests, err := h.deploy(ctx, renderer)
	// A patch may be for the spec of a CRD.
	if errors.Is(err, errPatches) && renderer.OutlinesCRDs {
		renderer.OutlinesCRDs = false
		manifests, err = h.deploy(ctx, renderer)
	}
	if err != nil {
		return nil, err
	}
	return h.partsOf(manifests), nil
}

// deploy returns the manifests that the release installs.
func (h *HelmRelease) deploy(ctx context.Context, renderer *release.Renderer) ([]byte, error) {
	rendered, err := h.template(ctx, renderer)
	if err != nil {
		return nil, err
	}
	output := rendered.output
	key := rendercache.KeyOf(h.originLabels, []byte(h.Identity()), helm.Join(output.CRDs), helm.Join(output.Templates))
	return rendercache.Get(renderer.Builder.Renders(), key, func() ([]byte, error) {
		if err := rendered.postRender(ctx); err != nil {
			return nil, err
		}
		return rendered.Deployed()
	})
}

// RenderChart renders the chart, and applies the release's postRenderers.
func (h *HelmRelease) RenderChart(ctx context.Context, renderer *release.Renderer) (*Rendered, error) {
	rendered, err := h.template(ctx, renderer)
	if err != nil {
		return nil, err
	}
	return rendered, rendered.postRender(ctx)
}

// template returns the release before its postRenderers.
func (h *HelmRelease) template(ctx context.Context, renderer *release.Renderer) (_ *Rendered, err error) {
	renderer.AddCaveats(h.Caveats...)
	if h.Secrets != nil {
		renderer.Unknowns = []string{"the Secret " + strings.Join(h.Secrets, " or ")}
	}
	if h.Actions.Upgrade.PreserveValues {
		renderer.AddCaveats("it has upgrade.preserveValues, so the cluster keeps the values, " +
			"and with them the images, of the chart that was installed before")
	}
	install := h.Actions.Install
	template := helm.Template{
		Name: h.Name, Namespace: h.Namespace, Cluster: renderer.Cluster.WithBuiltInKinds(),
		AsInstall: true, Dependencies: helm.AddMissing,
		SkipCRDs: install.CRDs == "Skip" || install.CRDs == "" && install.SkipCRDs,
		// A placeholder fits no schema's pattern or type.
		SkipSchemaValidation: install.DisableSchemaValidation ||
			strings.Contains(fmt.Sprint(h.Values), manifest.Placeholder),
	}
	rendered := &Rendered{HelmRelease: h}
	if err = h.Chart.open(ctx, renderer, &template); err != nil {
		return nil, err
	}
	if h.Chart.SourceRef.Kind != ociRepository {
		rendered.guessedMetadata = template.BuildMetadata
	}
	output, err := renderWith(ctx, renderer, template, h.Values)
	// A chart may do with a value what it cannot do with a placeholder, such as parse it.
	if err != nil && h.Secrets != nil {
		if without, failure := renderWith(ctx, renderer, template, h.known); failure == nil {
			output, err = without, nil
			renderer.AddCaveats(withoutSecret(strings.Join(h.Secrets, " and ")))
		}
	}
	rendered.output = output
	return rendered, err
}

func renderWith(
	ctx context.Context, renderer *release.Renderer, template helm.Template, values release.Values,
) (_ helm.Output, err error) {
	if template.Values, err = yaml.Marshal(values); err != nil {
		return helm.Output{}, err
	}
	template.Set = map[string]string{}
	addIntegers(template.Set, "", values)
	return renderer.Template(ctx, template)
}
