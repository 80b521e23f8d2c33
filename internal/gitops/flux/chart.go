package flux

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/git"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
)

// chartSource is a chart in a repository, or in a GitRepository the path Chart.
type chartSource struct {
	chartSpec
	Source repository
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
	found.Source, err = findSource(find, found.SourceRef, []string{helmRepository, ociRepository, gitRepository})
	return found, err
}

// remote is for a source that is not in Git.
func (c *chartSource) remote() fetch.Remote {
	if c.SourceRef.Kind == ociRepository {
		return c.Source.artifact()
	}
	remote := fetch.Remote{Repository: c.Source.URL, AllowsHTTP: c.Source.Insecure, Chart: c.Chart, Version: c.Version}
	remote.Rule = fetch.FluxRule(remote)
	return remote
}

// firstGeneration is that of a HelmChart as Flux first makes it. Files cannot tell how often it has changed since.
const firstGeneration = "1"

// shortRevision is how many digits of a digest or a commit Flux adds to a chart's version.
const shortRevision = 12

// open gives template its chart, as source-controller would hand it over.
func (c *chartSource) open(ctx context.Context, renderer *release.Renderer, template *helm.Template) (err error) {
	var valuesFrom fileReader
	if c.SourceRef.Kind == gitRepository {
		// In Git, valuesFiles start at the repository's root.
		var found git.Checkout
		if found, err = c.Source.open(ctx, renderer); err == nil {
			err = c.openInGit(found, template)
		}
		valuesFrom = found.Root
	} else {
		err = c.openRemote(ctx, renderer, template)
		valuesFrom = template.Packaged
	}
	if err != nil {
		return err
	}
	if template.Defaults, err = c.defaultsIn(valuesFrom); template.Defaults != nil {
		template.BuildMetadata = strings.TrimPrefix(template.BuildMetadata+"."+firstGeneration, ".")
	}
	return err
}

func (c *chartSource) openRemote(ctx context.Context, renderer *release.Renderer, template *helm.Template) error {
	artifact, err := renderer.Fetch(ctx, c.remote())
	if template.Packaged = helm.NewArchive(artifact.Archive); err != nil || c.SourceRef.Kind != ociRepository {
		return err
	}
	own, err := template.Packaged.Version(renderer.Builder.Renders())
	if err != nil {
		return err
	}
	if _, err := semver.NewVersion(artifact.Version); err == nil && !fetch.IsSameVersion(artifact.Version, own) {
		return fmt.Errorf("the tag %s holds the chart's version %s, which Flux refuses", artifact.Version, own)
	}
	_, digits, _ := strings.Cut(artifact.Manifest, ":")
	template.BuildMetadata = digits[:shortRevision]
	return nil
}

func (c *chartSource) openInGit(found git.Checkout, template *helm.Template) (err error) {
	root := found.Root
	if err := root.MustHold(root.Path(c.Chart)); err != nil {
		return err
	}
	if c.ReconcileStrategy == "Revision" {
		template.BuildMetadata = found.Commit[:min(len(found.Commit), shortRevision)]
	}
	if source.IsFolder(root.Path(c.Chart)) {
		template.Chart, err = root.Enter(root.Path(c.Chart))
		return err
	}
	packed, err := root.ReadFile(c.Chart)
	template.Packaged = helm.NewArchive(packed)
	return err
}
