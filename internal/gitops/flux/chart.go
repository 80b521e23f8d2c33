package flux

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/fluxcd/pkg/sourceignore"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
)

// The kinds of source that hold charts.
const (
	helmRepository = "HelmRepository"
	ociRepository  = "OCIRepository"
	gitRepository  = "GitRepository"
)

// chartSource is a chart in a repository, or in a GitRepository the path Chart.
type chartSource struct {
	chartSpec
	Source sourceSpec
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
	if ref.Kind != helmRepository && ref.Kind != ociRepository && ref.Kind != gitRepository {
		return fmt.Errorf("its chart comes from %s, a kind of source that pinfloat does not read", ref)
	}
	object, err := find(ref)
	if err != nil {
		return err
	}
	switch err := release.Decode(object.Node.Get("spec"), &c.Source); {
	case err != nil:
		return fmt.Errorf("%s: %w", ref, err)
	case c.Source.URL == "":
		return fmt.Errorf("%s has no url", ref)
	case len(c.Source.Include) > 0:
		return fmt.Errorf("%s includes other repositories, which pinfloat does not read", ref)
	}
	return nil
}

// remote is for a source that is not in Git.
func (c *chartSource) remote() fetch.Remote {
	remote := fetch.Remote{Repository: c.Source.URL, AllowsHTTP: c.Source.Insecure}
	if c.SourceRef.Kind == helmRepository {
		remote.Chart, remote.Version, remote.Rule = c.Chart, c.Version, fetch.FluxRule(remote)
		return remote
	}
	ref := c.Source.Ref
	remote.Version, remote.Layer = cmp.Or(ref.Digest, ref.SemVer, ref.Tag, "latest"), c.Source.LayerSelector.MediaType
	if remote.Tags = fetch.Any; ref.SemVer != "" {
		remote.Rule = fetch.Rule{Tags: fetch.None, Listed: fetch.ThreeParts, Filter: ref.SemverFilter}
	}
	return remote
}

// firstGeneration is that of a HelmChart as Flux first makes it. Files cannot tell how often it has changed since.
const firstGeneration = "1"

// shortRevision is how many digits of a digest or a commit Flux adds to a chart's version.
const shortRevision = 12

// open gives template its chart, as source-controller would hand it over. It reports a version that can move.
func (c *chartSource) open(
	ctx context.Context, renderer *release.Renderer, template *helm.Template,
) (moves bool, err error) {
	var valuesFrom fileReader
	if c.SourceRef.Kind == gitRepository {
		// In Git, valuesFiles start at the repository's root.
		valuesFrom, err = c.openInGit(ctx, renderer, template)
	} else {
		moves, err = c.openRemote(ctx, renderer, template)
		valuesFrom = template.Packaged
	}
	if err != nil {
		return moves, err
	}
	if template.Defaults, err = c.defaultsIn(valuesFrom); template.Defaults != nil {
		template.BuildMetadata = strings.TrimPrefix(template.BuildMetadata+"."+firstGeneration, ".")
	}
	return moves, err
}

func (c *chartSource) openRemote(
	ctx context.Context, renderer *release.Renderer, template *helm.Template,
) (moves bool, err error) {
	artifact, err := renderer.Fetch(ctx, c.remote())
	if err == nil {
		template.Packaged, err = helm.LoadArchive(artifact.Archive)
	}
	if err != nil || c.SourceRef.Kind != ociRepository {
		return artifact.Caveat != "", err
	}
	own := template.Packaged.Version()
	if _, err := semver.NewVersion(artifact.Version); err == nil && !fetch.IsSameVersion(artifact.Version, own) {
		return false, fmt.Errorf("the tag %s holds the chart's version %s, which Flux refuses", artifact.Version, own)
	}
	_, digits, _ := strings.Cut(artifact.Manifest, ":")
	template.BuildMetadata = digits[:shortRevision]
	return artifact.Caveat != "", nil
}

func (c *chartSource) openInGit(
	ctx context.Context, renderer *release.Renderer, template *helm.Template,
) (source.Folder, error) {
	root, commit, err := renderer.Builder.Checkout(ctx, c.Source.URL)
	if err == nil {
		root, err = asArtifact(root, c.Source.Ignore)
	}
	if err == nil {
		err = root.MustHold(root.Path(c.Chart))
	}
	if err != nil {
		return root, err
	}
	if c.ReconcileStrategy == "Revision" {
		template.BuildMetadata = commit[:min(len(commit), shortRevision)]
	}
	if source.IsFolder(root.Path(c.Chart)) {
		template.Chart, err = root.Enter(root.Path(c.Chart))
		return root, err
	}
	packed, err := root.ReadFile(c.Chart)
	if err == nil {
		template.Packaged, err = helm.LoadArchive(packed)
	}
	return root, err
}

// asArtifact leaves out what source-controller's archive of a repository lacks. ignore is the source's own field.
func asArtifact(root source.Folder, ignore string) (source.Folder, error) {
	names, err := root.Named(sourceignore.IgnoreFile)
	patterns := sourceignore.VCSPatterns(nil)
	builtIn := len(patterns)
	for _, name := range names {
		text, readErr := root.ReadFile(name)
		folders := strings.Split(name, "/")
		patterns = append(patterns, sourceignore.ReadPatterns(bytes.NewReader(text), folders[:len(folders)-1])...)
		err = cmp.Or(err, readErr)
	}
	patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(ignore), nil)...)
	matcher := sourceignore.NewMatcher(patterns)
	why := "a .sourceignore file or its source's spec.ignore names it"
	if len(patterns) == builtIn {
		matcher, why = sourceignore.NewDefaultMatcher(nil, nil), "Flux leaves out such files by default"
	}
	return root.Without(func(name string, info fs.FileInfo) string {
		switch {
		case info.Mode()&fs.ModeSymlink != 0:
			return "Flux leaves out symbolic links"
		// Flux asks only about files, so a pattern can take back one in a folder that is ignored.
		case !info.IsDir() && matcher.Match(strings.Split(name, "/"), false):
			return why
		}
		return ""
	}), err
}
