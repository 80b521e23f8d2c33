package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/git"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
)

// application is all that decides what an Application deploys.
type application struct {
	Name, Namespace string
	Spec            applicationSpec
	// GeneratePaths is its annotation of that name.
	GeneratePaths string
}

func readApplication(object release.Found) (release.Release, error) {
	app := &application{
		Name: object.Name, Namespace: object.Namespace, GeneratePaths: object.Annotation(generatePathsAnnotation),
	}
	return app, release.Decode(object.Node.Get("spec"), &app.Spec)
}

func (a *application) Identity() string { return release.HashOf(a) }

func (a *application) sources() []sourceData {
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

// Render gives each source that the plugin renders a part of its own, and all the others one together.
func (a *application) Render(ctx context.Context, renderer *release.Renderer) (parts []run.Part, failure error) {
	all := a.sources()
	if all == nil {
		return nil, errors.New("it has no source")
	}
	specs := make([]sourceSpec, len(all))
	references := map[string]location{}
	for i, data := range all {
		if err := release.DecodeStrict(data, &specs[i]); err != nil {
			return nil, err
		}
		if ref := specs[i].Ref; ref != "" {
			references["$"+ref] = specs[i].location
		}
	}
	var rendered []run.Part
	for i, spec := range specs {
		// Such a source only lends its files to the others.
		if len(a.Spec.Sources) > 0 && spec.Path == "" && spec.Chart == "" && !spec.isArtifact() {
			continue
		}
		s := appSource{app: a, Renderer: renderer, spec: spec, references: references}
		part, err := s.render(ctx, all[i])
		if failure = cmp.Or(failure, err); err == nil {
			rendered = append(rendered, part)
		}
	}
	keepSynced(rendered)
	for _, part := range rendered {
		shared := slices.IndexFunc(parts, func(other run.Part) bool { return other.Plugin == nil })
		if part.Plugin != nil || shared < 0 {
			parts = append(parts, part)
			continue
		}
		parts[shared].Inputs = append(parts[shared].Inputs, part.Inputs...)
		if part.Bypass == remoteChartBypass {
			parts[shared].Bypass = part.Bypass
		}
	}
	return parts, failure
}

// appSource is the work on one source.
type appSource struct {
	*release.Renderer
	app  *application
	spec sourceSpec
	// references holds each source that has a ref, by $ref.
	references map[string]location
	folder     source.Folder
	variables  variables
}

func (s *appSource) render(ctx context.Context, data sourceData) (run.Part, error) {
	part := run.Part{Namespace: s.app.Spec.Destination.Namespace, Host: pipeline.ArgoCD, Bypass: appBypass}
	if err := s.open(ctx); err != nil {
		return part, err
	}
	if err := s.applyOverrides(data); err != nil {
		return part, err
	}
	var reader streams.Reader
	plugin, err := s.build(ctx, &reader)
	part.Inputs = reader.Inputs
	for _, input := range part.Inputs {
		if streams.IsFile(input.Name) {
			s.Deploys(s.folder, input.Name)
		}
	}
	// In a chart from a repository, the plugin finds no policy and no lock file.
	if s.spec.isRemoteChart() {
		part.Bypass = remoteChartBypass
	} else if plugin != nil {
		part.Plugin = plugin
	}
	return part, err
}

func (l location) isRemoteChart() bool { return l.Chart != "" || l.isArtifact() }

// isArtifact reports a URL that names a chart, or a folder of any other kind, by itself.
func (l location) isArtifact() bool { return strings.HasPrefix(l.RepoURL, "oci://") }

func (l location) remote() fetch.Remote {
	remote := fetch.Remote{Repository: l.RepoURL, Chart: l.Chart, Version: l.TargetRevision}
	switch {
	case l.isArtifact():
		remote.Chart = ""
	case !strings.Contains(l.RepoURL, "://"):
		remote.Repository = "oci://" + remote.Repository
	}
	return remote
}

// namedChart is for the plugin's parameters. Unlike a source's, their oci:// URL may end before the chart's name.
func (l location) namedChart() fetch.Remote {
	remote := l.remote()
	folder, last := path.Split(strings.TrimSuffix(l.RepoURL, "/"))
	if l.isArtifact() && (l.Chart == "" || l.Chart == last) {
		remote.Repository, remote.Chart = folder, last
	} else {
		remote.Chart = l.Chart
	}
	return remote
}

// fetch unpacks a chart, as Argo CD does. So its .helmignore applies again.
func (s *appSource) fetch(ctx context.Context) (revision string, err error) {
	artifact, err := s.Fetch(ctx, s.spec.remote())
	if err == nil {
		s.folder, err = s.Unpack(s.spec.remote(), artifact)
	}
	if s.spec.isArtifact() {
		return artifact.Manifest, err
	}
	return artifact.Version, err
}

// open finds the source's folder, and the build variables.
func (s *appSource) open(ctx context.Context) (err error) {
	var revision string
	if s.spec.isRemoteChart() {
		revision, err = s.fetch(ctx)
	} else {
		var found git.Checkout
		found, err = s.Checkout(ctx, s.spec.RepoURL, s.spec.revision())
		s.folder, revision = found.Root, found.Commit
	}
	if err == nil && (s.spec.Chart == "" || s.spec.isArtifact()) {
		s.folder, err = s.folder.Enter(s.folder.Path(s.spec.Path))
	}
	s.variables = variables{
		nameVariable:                        s.instanceName(),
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

// instanceName is NAMESPACE_NAME for an app outside Argo CD's own namespace. No file
// says which that is, so an override under the longer name is taken for the sign.
func (s *appSource) instanceName() string {
	if long := s.app.Namespace + "_" + s.app.Name; s.app.Namespace != "argocd" && s.folder.Has(overrideFile(long)) {
		return long
	}
	return s.app.Name
}

func overrideFile(app string) string { return ".argocd-source-" + app + ".yaml" }

// applyOverrides merges the files in the source's folder that Argo CD and its image updater keep settings in.
func (s *appSource) applyOverrides(data sourceData) error {
	for _, name := range []string{".argocd-source.yaml", overrideFile(s.variables[nameVariable])} {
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
		// As in Argo CD, a null removes only a value, and no setting.
		data = release.MergePatch(data, patch, func(key string) bool { return key == "valuesObject" })
		var merged sourceSpec
		if err := release.DecodeStrict(data, &merged); err != nil {
			return fmt.Errorf("%s: %w", s.folder.Path(name), err)
		}
		merged.location = s.spec.location
		s.spec = merged
	}
	return nil
}
