package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"

	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/host/checkout"
	"github.com/pinfloat/pinfloat/internal/host/helm"
	"github.com/pinfloat/pinfloat/internal/host/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// Application is all that decides what an Application deploys.
type Application struct {
	Name string
	Spec applicationSpec
	// GeneratePaths is its annotation of that name.
	GeneratePaths string
}

// ReadApplication reads an object of that kind.
func ReadApplication(object *manifest.Object) (*Application, error) {
	app := &Application{Name: object.Name, GeneratePaths: object.Annotation(generatePathsAnnotation)}
	return app, release.Decode(object.Node.Get("spec"), &app.Spec)
}

// Output is what one source of an Application deploys.
type Output struct {
	source.Reader
	// Plugin is nil unless pinfloat's plugin renders the source from Git.
	Plugin *Plugin
	// IsRemoteChart says that the source itself is a chart in a repository.
	IsRemoteChart bool
}

func (a *Application) sources() []sourceData {
	switch spec := a.Spec; {
	// The hydrator renders this source, and Argo CD deploys the result.
	case spec.SourceHydrator.DrySource != nil:
		return []sourceData{spec.SourceHydrator.DrySource}
	case len(spec.Sources) > 0:
		return spec.Sources
	case spec.Source != nil:
		return []sourceData{spec.Source}
	}
	return nil
}

// Render returns the output of each source that it can render, and the first error.
func (a *Application) Render(ctx context.Context, renderer *release.Renderer) (outputs []Output, failure error) {
	all := a.sources()
	if all == nil {
		return nil, errors.New("it has no source")
	}
	specs := make([]sourceSpec, len(all))
	references := map[string]string{}
	for i, data := range all {
		if err := release.DecodeStrict(data, &specs[i]); err != nil {
			return nil, err
		}
		if ref := specs[i].Ref; ref != "" {
			references["$"+ref] = specs[i].RepoURL
		}
	}
	for i, spec := range specs {
		// Such a source only lends its files to the others.
		if len(a.Spec.Sources) > 0 && spec.Path == "" && spec.Chart == "" {
			continue
		}
		s := appSource{app: a, Renderer: renderer, spec: spec, references: references}
		output, err := s.render(ctx, all[i])
		if err == nil {
			outputs = append(outputs, output)
		}
		failure = cmp.Or(failure, err)
	}
	return outputs, failure
}

// appSource is the work on one source.
type appSource struct {
	*release.Renderer
	app  *Application
	spec sourceSpec
	// references holds the URL of each source that has a ref, by $ref.
	references map[string]string
	folder     checkout.Folder
	variables  variables
}

func (s *appSource) render(ctx context.Context, data sourceData) (output Output, err error) {
	if err := s.open(ctx); err != nil {
		return Output{}, err
	}
	if err := s.applyOverrides(data); err != nil {
		return Output{}, err
	}
	recipe, plugin, err := s.recipe(ctx)
	if err != nil {
		return Output{}, err
	}
	// In a chart from a repository, the plugin finds no policy and no lock file.
	output.IsRemoteChart = s.spec.isRemoteChart()
	if !output.IsRemoteChart {
		output.Plugin = plugin
	}
	err = recipe.render(ctx, s.Renderer, &output)
	return output, err
}

func (l location) isRemoteChart() bool {
	return l.Chart != "" || strings.HasPrefix(l.RepoURL, "oci://")
}

func (l location) remote() helm.Remote {
	remote := helm.Remote{Repository: strings.TrimSuffix(l.RepoURL, "/"), Chart: l.Chart, Version: l.TargetRevision}
	switch {
	case !strings.Contains(l.RepoURL, "://"):
		remote.Repository = "oci://" + remote.Repository
	// With this scheme the URL names the chart itself.
	case strings.HasPrefix(l.RepoURL, "oci://") && (l.Chart == "" || path.Base(l.RepoURL) == l.Chart):
		remote.Repository, remote.Chart = path.Split(remote.Repository)
	}
	return remote
}

// open finds the source's folder, and the build variables.
func (s *appSource) open(ctx context.Context) (err error) {
	revision := s.spec.TargetRevision
	if s.spec.isRemoteChart() {
		s.folder, err = s.Fetch(ctx, s.spec.remote())
	} else {
		s.folder, revision, err = s.Git(s.spec.RepoURL)
	}
	if err == nil && s.spec.Chart == "" {
		s.folder, err = s.folder.Enter(s.folder.Path(s.spec.Path))
	}
	s.variables = variables{
		nameVariable:                        s.app.Name,
		namespaceVariable:                   s.app.Spec.Destination.Namespace,
		pathVariable:                        s.spec.Path,
		"ARGOCD_APP_PROJECT_NAME":           s.app.Spec.Project,
		"ARGOCD_APP_REVISION":               revision,
		"ARGOCD_APP_REVISION_SHORT":         revision[:min(len(revision), 7)],
		"ARGOCD_APP_REVISION_SHORT_8":       revision[:min(len(revision), 8)],
		"ARGOCD_APP_SOURCE_REPO_URL":        s.spec.RepoURL,
		"ARGOCD_APP_SOURCE_TARGET_REVISION": s.spec.TargetRevision,
	}
	return err
}

// applyOverrides merges the files in the source's folder that Argo CD and its image updater keep settings in.
func (s *appSource) applyOverrides(data sourceData) error {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + s.app.Name + ".yaml"} {
		text, err := s.folder.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		patch, err := release.ParseValues(text)
		if err != nil {
			return fmt.Errorf("%s %w", s.folder.Path(name), err)
		}
		data = mergePatch(data, patch, false)
		var merged sourceSpec
		if err := release.DecodeStrict(data, &merged); err != nil {
			return fmt.Errorf("%s: %w", s.folder.Path(name), err)
		}
		merged.location = s.spec.location
		s.spec = merged
	}
	return nil
}

// mergePatch is that of RFC 7386, but as in Argo CD a null removes only a value, and no setting.
func mergePatch(data, patch map[string]any, isInValues bool) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, data)
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			if isInValues {
				delete(merged, key)
			}
		case map[string]any:
			inner, _ := merged[key].(map[string]any)
			merged[key] = mergePatch(inner, value, isInValues || key == "valuesObject")
		default:
			merged[key] = value
		}
	}
	return merged
}
