package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/host/checkout"
	"github.com/pinfloat/pinfloat/internal/host/helm"
	"github.com/pinfloat/pinfloat/internal/host/kustomize"
)

// pluginName is that in the shipped plugin.yaml. Argo CD adds a dash and the version, if that file states one.
const pluginName = "pinfloat"

// recipe turns the source's settings into what Argo CD does with them. plugin is nil unless that is pinfloat's.
func (s *appSource) recipe(ctx context.Context) (_ recipe, plugin *Plugin, err error) {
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
		return nil, nil, errors.New("a source has more than one of helm, kustomize, directory and plugin, " +
			"which Argo CD refuses")
	}
	if s.spec.Plugin != nil {
		return s.pluginRecipe(ctx)
	}
	var found recipe
	switch append(stated, detectKind(s.folder))[0] {
	case chartKind:
		found, err = s.chartRecipe()
	case kustomizationKind:
		found = s.kustomizationRecipe()
	default:
		found, err = newFolderRecipe(s.folder, s.spec.Directory)
	}
	return found, nil, err
}

func (s *appSource) pluginRecipe(ctx context.Context) (recipe, *Plugin, error) {
	settings := s.spec.Plugin
	if settings.Name != pluginName && !strings.HasPrefix(settings.Name, pluginName+"-") {
		return nil, nil, fmt.Errorf("it is rendered by another plugin (%s), which pinfloat does not run",
			cmp.Or(settings.Name, "the one that Argo CD discovers"))
	}
	s.variables[kubeVersionVariable] = s.Cluster.KubeVersion
	s.variables[apiVersionsVariable] = strings.Join(s.Cluster.APIVersions, ",")
	env := maps.Clone(s.variables)
	for _, entry := range settings.Env {
		env["ARGOCD_ENV_"+entry.Name] = s.variables.expandAll(entry.Value)
	}
	plugin, err := openPlugin(s.folder, env, settings.Parameters, false)
	if err != nil {
		return nil, nil, err
	}
	plugin.generatePaths = s.app.GeneratePaths
	fetch := func(ctx context.Context, remote helm.Remote) (checkout.Folder, error) {
		remote.Hosts = plugin.ownHosts()
		return s.Fetch(ctx, remote)
	}
	found, err := plugin.recipe(ctx, fetch, s.Cluster, s.KustomizeOptions)
	return found, plugin, err
}

func (s *appSource) cluster(own clusterSettings) helm.Cluster {
	cluster := helm.Cluster{KubeVersion: cmp.Or(own.KubeVersion, s.Cluster.KubeVersion), APIVersions: own.APIVersions}
	if len(cluster.APIVersions) == 0 {
		cluster.APIVersions = s.Cluster.APIVersions
	}
	return cluster
}

func (s *appSource) chartRecipe() (_ recipe, err error) {
	settings := s.spec.Helm
	template := helm.Template{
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
			return nil, err
		}
	}
	template.ValueFiles, err = findValueFiles(settings.ValueFiles, settings.IgnoreMissingValueFiles, s.locate)
	if err != nil {
		return nil, fmt.Errorf("valueFiles: %w", err)
	}
	for _, parameter := range settings.Parameters {
		values := template.Set
		if parameter.ForceString {
			values = template.SetString
		}
		values[parameter.Name] = s.variables.expandAll(parameter.Value)
	}
	for _, parameter := range settings.FileParameters {
		file, err := s.locate(parameter.Path)
		if err == nil {
			template.SetFile[parameter.Name], err = file.absolute()
		}
		if err != nil {
			return nil, fmt.Errorf("fileParameters: %w", err)
		}
	}
	return chartRecipe(template),
		cmp.Or(checkValueKeys(template.Set), checkValueKeys(template.SetString), checkValueKeys(template.SetFile))
}

// locate reads a path of the Helm settings, which may start with the $ref of another source.
func (s *appSource) locate(entry string) (namedFile, error) {
	first, rest, _ := strings.Cut(entry, "/")
	if url, isReference := s.references[first]; isReference {
		root, _, err := s.Git(url)
		return namedFile{root, s.variables.expandAll(rest)}, err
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

// kustomizationRecipe has the edits that Argo CD makes, in its order.
func (s *appSource) kustomizationRecipe() recipe {
	settings := s.spec.Kustomize
	build := kustomize.Build{Folder: s.folder, Options: s.KustomizeOptions, Patches: settings.Patches}
	if slices.Contains(build.Options, "--enable-helm") {
		build.Options = slices.Concat(build.Options, s.cluster(settings.clusterSettings).KustomizeFlags())
	}
	// After two dashes, no text of the app's can be an option.
	edit := func(command string, flags map[string]bool, operands ...string) {
		args := strings.Fields(command)
		for _, flag := range slices.Sorted(maps.Keys(flags)) {
			if flags[flag] {
				args = append(args, flag)
			}
		}
		if strings.Join(operands, "") != "" {
			build.Edits = append(build.Edits, slices.Concat(args, []string{"--"}, operands))
		}
	}
	var images, replicas []string
	for _, image := range settings.Images {
		images = append(images, s.variables.expandAll(image))
	}
	for _, replica := range settings.Replicas {
		replicas = append(replicas, replica.Name+"="+replica.Count.String())
	}
	annotations := settings.CommonAnnotations
	if settings.CommonAnnotationsEnvsubst {
		annotations = mapValues(annotations, s.variables.expandAll)
	}
	edit("set nameprefix", nil, settings.NamePrefix)
	edit("set namesuffix", nil, settings.NameSuffix)
	edit("set image", nil, images...)
	edit("set replicas", nil, replicas...)
	edit("add label", map[string]bool{
		"--force": settings.ForceCommonLabels, "--without-selector": settings.LabelWithoutSelector,
		"--include-templates": settings.LabelIncludeTemplates,
	}, pairs(mapValues(settings.CommonLabels, s.variables.expandAll))...)
	edit("add annotation", map[string]bool{"--force": settings.ForceCommonAnnotations}, pairs(annotations)...)
	edit("set namespace", nil, settings.Namespace)
	build.Components = slices.DeleteFunc(slices.Clone(settings.Components),
		func(name string) bool { return settings.IgnoreMissingComponents && !s.folder.Has(name) })
	return kustomizationRecipe(build)
}

func pairs(values map[string]string) (operands []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		operands = append(operands, key+":"+values[key])
	}
	return operands
}
