package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
)

// pluginName is that in plugin.yaml. Argo CD adds a dash and the version, if that file states one.
const pluginName = "pinfloat"

type sourceKind int

const (
	folderKind sourceKind = iota
	chartKind
	kustomizationKind
)

// detectKind lets a kustomization win over a chart in the same folder, as Argo CD does.
func detectKind(folder source.Folder) sourceKind {
	switch {
	case kustomize.FileIn(folder) != "":
		return kustomizationKind
	case folder.Has(helm.ChartFile):
		return chartKind
	}
	return folderKind
}

// asArgoCDStates drops a vendor's suffix from the version, and stands in for the cluster's list of APIs.
func asArgoCDStates(cluster helm.Cluster) helm.Cluster {
	cluster.KubeVersion = regexp.MustCompile(`\d+(\.\d+)+`).FindString(cluster.KubeVersion)
	if len(cluster.APIVersions) == 0 {
		return cluster.WithBuiltInKinds()
	}
	return cluster
}

func readChart(ctx context.Context, renderer *release.Renderer, template helm.Template, into *streams.Reader) error {
	template.Cluster = asArgoCDStates(template.Cluster)
	output, err := renderer.Template(ctx, template)
	into.Add(streams.ChartStream, output.Manifests)
	return err
}

func readBuild(ctx context.Context, renderer *release.Renderer, build kustomize.Build, into *streams.Reader) error {
	build.Cluster.KubeVersion = asArgoCDStates(build.Cluster).KubeVersion
	manifests, err := renderer.Kustomize(ctx, build)
	into.Add(streams.KustomizationStream, renderer.Outlined(manifests))
	return err
}

// build does with the source's settings what Argo CD does. It returns the plugin, if that is pinfloat's.
func (s *appSource) build(ctx context.Context, into *streams.Reader) (*Plugin, error) {
	var stated []sourceKind
	for kind, isSo := range map[sourceKind]bool{
		chartKind: isStated(s.spec.Helm), kustomizationKind: isStated(s.spec.Kustomize),
		folderKind: isStated(s.spec.Directory),
	} {
		if isSo {
			stated = append(stated, kind)
		}
	}
	if len(stated) > 1 || len(stated) > 0 && s.spec.Plugin != nil {
		return nil, errors.New("a source has more than one of helm, kustomize, directory and plugin, " +
			"which Argo CD refuses")
	}
	if s.spec.Plugin != nil {
		plugin, err := s.openPlugin()
		if err != nil {
			return nil, err
		}
		return plugin, plugin.Render(ctx, s.Renderer, into)
	}
	switch append(stated, detectKind(s.folder))[0] {
	case chartKind:
		template, err := s.template(ctx)
		if err != nil {
			return nil, err
		}
		return nil, readChart(ctx, s.Renderer, template, into)
	case kustomizationKind:
		build := kustomize.Build{Folder: s.folder, Cluster: s.cluster(s.spec.Kustomize.clusterSettings)}
		if isStated(s.spec.Kustomize) {
			build.Edit = s.editKustomization
		}
		return nil, readBuild(ctx, s.Renderer, build, into)
	}
	folder, err := newPlainFolder(s.folder, s.spec.Directory)
	if err != nil {
		return nil, err
	}
	return nil, folder.read(into)
}

func (s *appSource) openPlugin() (*Plugin, error) {
	settings := s.spec.Plugin
	if settings.Name != pluginName && !strings.HasPrefix(settings.Name, pluginName+"-") {
		return nil, fmt.Errorf("it is rendered by another plugin (%s), which pinfloat does not run",
			cmp.Or(settings.Name, "the one that Argo CD discovers"))
	}
	s.variables[kubeVersionVariable] = s.Cluster.KubeVersion
	s.variables[apiVersionsVariable] = strings.Join(s.Cluster.APIVersions, ",")
	env := maps.Clone(s.variables)
	for _, entry := range settings.Env {
		env["ARGOCD_ENV_"+entry.Name] = s.variables.expandAll(entry.Value)
	}
	plugin := &Plugin{
		Namespace: env[namespaceVariable], folder: s.folder, variables: env, generatePaths: s.app.GeneratePaths,
	}
	return plugin, plugin.open(settings.Parameters, nil)
}

func (s *appSource) cluster(own clusterSettings) helm.Cluster {
	cluster := helm.Cluster{KubeVersion: cmp.Or(own.KubeVersion, s.Cluster.KubeVersion), APIVersions: own.APIVersions}
	if len(cluster.APIVersions) == 0 {
		cluster.APIVersions = s.Cluster.APIVersions
	}
	return cluster
}

func (s *appSource) template(ctx context.Context) (template helm.Template, err error) {
	settings := s.spec.Helm
	locate := func(entry string) (namedFile, error) { return s.locate(ctx, entry) }
	template = helm.Template{
		Chart:     s.folder,
		Name:      cmp.Or(settings.ReleaseName, s.app.Name),
		Namespace: cmp.Or(settings.Namespace, s.app.Spec.Destination.Namespace),
		Cluster:   s.cluster(settings.clusterSettings),
		Values:    []byte(settings.Values),
		Set:       map[string]string{}, SetString: map[string]string{}, SetFile: map[string]string{},
		SkipCRDs: settings.SkipCRDs, SkipTests: settings.SkipTests, SkipSchemaValidation: settings.SkipSchemaValidation,
	}
	// Argo CD drops values where it has valuesObject.
	if settings.ValuesObject != nil {
		if template.Values, err = yaml.Marshal(settings.ValuesObject); err != nil {
			return template, err
		}
	}
	entries, hasSecrets := withoutSecretsScheme(settings.ValueFiles)
	template.ValueFiles, err = findValueFiles(entries, settings.IgnoreMissingValueFiles, locate)
	if err == nil && hasSecrets {
		err = s.openSecrets(&template)
	}
	if err != nil {
		return template, fmt.Errorf("valueFiles: %w", err)
	}
	for _, parameter := range settings.Parameters {
		values := template.Set
		if parameter.ForceString {
			values = template.SetString
		}
		values[parameter.Name] = s.variables.expandAll(parameter.Value)
	}
	for _, parameter := range settings.FileParameters {
		file, err := locate(parameter.Path)
		if err == nil {
			template.SetFile[parameter.Name], err = file.absolute()
		}
		if err != nil {
			return template, fmt.Errorf("fileParameters: %w", err)
		}
	}
	return template,
		cmp.Or(checkValueKeys(template.Set), checkValueKeys(template.SetString), checkValueKeys(template.SetFile))
}

// locate reads a path of the Helm settings, which may start with the $ref of another source.
func (s *appSource) locate(ctx context.Context, entry string) (namedFile, error) {
	first, rest, _ := strings.Cut(entry, "/")
	if other, isReference := s.references[first]; isReference {
		found, err := s.Checkout(ctx, other.RepoURL, other.revision())
		return namedFile{found.Root, s.variables.expandAll(rest)}, err
	}
	name := s.variables.expandAll(entry)
	switch {
	case strings.Contains(name, "://"):
		return namedFile{}, errURL
	case strings.HasPrefix(first, "$") && s.variables.expandAll(first) == "":
		return namedFile{}, fmt.Errorf("no source has the ref that %s starts with", entry)
	}
	return namedFile{s.folder, name}, nil
}
