package flux

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/helm"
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
}

// ReadSettings reads what an object of that kind says by itself. It never returns nil.
func ReadSettings(object *manifest.Object) (*HelmRelease, error) {
	h := &HelmRelease{}
	spec := object.Node.Get("spec")
	return h, cmp.Or(release.DecodeStrict(spec.Data(), &h.Spec), release.Decode(spec, &h.Actions))
}

// ReadHelmRelease also finds the objects that it refers to.
func ReadHelmRelease(object release.Found) (*HelmRelease, error) {
	h, err := ReadSettings(object.Object)
	if err != nil {
		return nil, err
	}
	h.Name = releaseName(object.Name, h.Spec)
	h.Namespace = cmp.Or(h.Spec.TargetNamespace, object.Namespace)
	find := func(ref reference) (*manifest.Object, error) {
		group := sourceGroup
		if ref.Kind == "ConfigMap" {
			group = ""
		}
		return object.Refer(group, ref.Kind, cmp.Or(ref.Namespace, object.Namespace), ref.Name)
	}
	if h.Chart, err = findChart(h.Spec, find); err != nil {
		return nil, err
	}
	return h, h.mergeValues(find)
}

// finder returns the object that a reference names. The default namespace is the HelmRelease's.
type finder func(reference) (*manifest.Object, error)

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

// chartSource is a chart in a repository, or with GitURL the path Chart in that.
type chartSource struct {
	chartSpec
	Remote helm.Remote
	GitURL string
}

func findChart(spec releaseSpec, find finder) (found chartSource, err error) {
	switch {
	case (spec.Chart == nil) == (spec.ChartRef == nil):
		return found, errors.New("it must have either chart or chartRef")
	case spec.Chart != nil:
		found.chartSpec = spec.Chart.Spec
	case spec.ChartRef.Kind == "HelmChart":
		chart, err := find(*spec.ChartRef)
		if err != nil {
			return found, err
		}
		if err := release.DecodeStrict(chart.Node.Get("spec").Data(), &found.chartSpec); err != nil {
			return found, fmt.Errorf("%s: %w", spec.ChartRef, err)
		}
		found.SourceRef.Namespace = chart.Namespace
	default:
		found.SourceRef = *spec.ChartRef
	}
	err = found.locate(find)
	return found, err
}

func (c *chartSource) locate(find finder) error {
	ref := c.SourceRef
	if ref.Kind != "HelmRepository" && ref.Kind != "OCIRepository" && ref.Kind != "GitRepository" {
		return fmt.Errorf("its chart comes from %s, a kind of source that pinfloat does not read", ref)
	}
	object, err := find(ref)
	if err != nil {
		return err
	}
	var spec sourceSpec
	if err := release.Decode(object.Node.Get("spec"), &spec); err != nil {
		return fmt.Errorf("%s: %w", ref, err)
	}
	c.Remote = helm.Remote{Repository: spec.URL, Chart: c.Chart, Version: c.Version, AllowsHTTP: spec.Insecure}
	switch {
	case spec.URL == "":
		return fmt.Errorf("%s has no url", ref)
	case len(spec.Include) > 0:
		return fmt.Errorf("%s includes other repositories, which pinfloat does not read", ref)
	case ref.Kind == "GitRepository":
		c.GitURL = spec.URL
	case ref.Kind == "OCIRepository":
		c.Remote.Repository, c.Remote.Chart = path.Split(strings.TrimSuffix(spec.URL, "/"))
		c.Remote.Version = cmp.Or(spec.Ref.Digest, spec.Ref.SemVer, spec.Ref.Tag, "latest")
		c.Remote.IsTag = spec.Ref.SemVer == ""
		c.Remote.Filter = spec.Ref.SemverFilter
	}
	return nil
}

// Identity covers what the release refers to, too.
func (h *HelmRelease) Identity() string { return release.HashOf(h) }

// Render returns the release's one part.
func (h *HelmRelease) Render(ctx context.Context, renderer *release.Renderer) ([]run.Part, error) {
	rendered, err := h.RenderChart(ctx, renderer)
	if err != nil {
		return nil, err
	}
	return rendered.Parts(ctx)
}

// RenderChart renders the chart, and applies the release's postRenderers.
func (h *HelmRelease) RenderChart(ctx context.Context, renderer *release.Renderer) (_ *Rendered, err error) {
	renderer.AddCaveats(h.Caveats...)
	install := h.Actions.Install
	template := helm.Template{
		Name: h.Name, Namespace: h.Namespace, Cluster: renderer.Cluster,
		SkipCRDs:             install.CRDs == "Skip" || install.CRDs == "" && install.SkipCRDs,
		SkipSchemaValidation: install.DisableSchemaValidation,
	}
	if template.Defaults, err = h.Chart.open(ctx, renderer, &template); err != nil {
		return nil, err
	}
	if template.Values, err = yaml.Marshal(h.Values); err != nil {
		return nil, err
	}
	manifests, err := renderer.Template(ctx, template)
	if err != nil {
		return nil, err
	}
	return h.postRender(ctx, manifests)
}

// open gives template its chart, and returns what valuesFiles puts in place of its values.yaml, or nil.
func (c *chartSource) open(ctx context.Context, renderer *release.Renderer, template *helm.Template) ([]byte, error) {
	if c.GitURL == "" {
		chart, err := renderer.Fetch(ctx, c.Remote)
		if err != nil {
			return nil, err
		}
		template.Chart = chart
		return c.defaultsIn(chart)
	}
	root, _, err := renderer.Builder.Checkout(ctx, c.GitURL)
	if err != nil {
		return nil, err
	}
	folder := c.Chart
	if path.Ext(c.Chart) == ".tgz" {
		folder, template.Archive = path.Split(c.Chart)
		if len(c.ValuesFiles) > 0 {
			return nil, errors.New("valuesFiles is not read for a packaged chart in Git; commit the chart's folder")
		}
	}
	template.Chart, err = root.Enter(root.Path(folder))
	if err := cmp.Or(root.MustHold(root.Path(c.Chart)), err); err != nil {
		return nil, err
	}
	// In Git, valuesFiles start at the repository's root.
	return c.defaultsIn(root)
}
