// Package argocd renders an app as Argo CD would: in the sidecar, as its config
// management plugin, and for --render, from the Application.
package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/host/checkout"
	"github.com/pinfloat/pinfloat/internal/host/helm"
	"github.com/pinfloat/pinfloat/internal/host/kustomize"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Plugin is a folder that an app renders with pinfloat's plugin.
type Plugin struct {
	// Namespace is the app's destination.
	Namespace string
	// PolicyFiles are the paths of the app's own layers, inside the repository.
	PolicyFiles []string

	folder     checkout.Folder
	variables  variables
	parameters parameters
	// valueFiles are absolute.
	valueFiles []string
	// hasBasePolicy says that the sidecar names one, so that the default file does not apply.
	hasBasePolicy bool
	// generatePaths is the app's annotation of that name. The sidecar does not get it.
	generatePaths string
}

func openPlugin(folder checkout.Folder, env variables, all []given, hasBasePolicy bool) (*Plugin, error) {
	p := &Plugin{Namespace: env[namespaceVariable], folder: folder, variables: env, hasBasePolicy: hasBasePolicy}
	var err error
	if p.parameters, err = parseParameters(all); err != nil {
		return nil, err
	}
	names := p.parameters.policy
	if name := files.FirstIn(folder.Dir(), policy.DefaultFiles...); len(names) == 0 && !hasBasePolicy && name != "" {
		names = []string{name}
	}
	for _, name := range names {
		if err := cmp.Or(checkParameterPath(name), folder.MustHold(folder.Path(name))); err != nil {
			return nil, fmt.Errorf("policy: %w", err)
		}
		p.PolicyFiles = append(p.PolicyFiles, folder.Path(name))
	}
	valueFiles := p.parameters.valueFiles
	// As beside a chart in Git, the folder's values.yaml needs no parameter.
	if p.hasRemoteChart() && len(valueFiles) == 0 && folder.Has(helm.ValuesFile) {
		valueFiles = []string{helm.ValuesFile}
	}
	p.valueFiles, err = findValueFiles(valueFiles, false, func(entry string) (namedFile, error) {
		name := env.expandOwn(entry)
		return namedFile{folder, name}, checkParameterPath(name)
	})
	if err != nil {
		return nil, fmt.Errorf("valueFiles: %w", err)
	}
	return p, nil
}

// ErrNoPolicy is the error for an app that names the plugin, where neither the app nor the sidecar has a policy.
var ErrNoPolicy = errors.New("neither the app nor the sidecar has a policy; " +
	"put pinfloat.yaml in the app's folder, or name a file in the parameter policy")

var errURL = errors.New("a URL is not allowed; put the file in this repository")

func checkParameterPath(name string) error {
	switch {
	case strings.HasPrefix(name, "$"):
		return fmt.Errorf("%q refers to another source, which Argo CD does not pass to plugins; "+
			"put the file in this repository, or use the values parameter", name)
	case strings.Contains(name, "://"):
		return errURL
	}
	return nil
}

// LockFile returns the app's own lock file, or "" where the sidecar's layers decide.
// stated is the merged policy's lockFile, and statedIn the layer that has it.
func (p *Plugin) LockFile(stated, statedIn string) (string, error) {
	switch {
	case slices.Contains(p.PolicyFiles, statedIn):
	case stated != "", p.PolicyFiles == nil && p.hasBasePolicy:
		return "", nil
	case p.PolicyFiles == nil:
		stated = p.folder.Path(lock.DefaultPath(nil))
	default:
		stated = lock.DefaultPath(p.PolicyFiles)
	}
	return stated, p.folder.Confine(stated)
}

// ConfineNamed fails if one of the files that the app's own policy names leaves the repository.
func (p *Plugin) ConfineNamed(named []policy.NamedFile) error {
	for _, file := range named {
		if !slices.Contains(p.PolicyFiles, file.PolicyFile) {
			continue
		}
		if err := p.folder.Confine(file.Path); err != nil {
			return fmt.Errorf("%s:%d: %s: %w", file.PolicyFile, file.PolicyLine, file.Key, err)
		}
	}
	return nil
}

// ownHosts returns the registries entries of the app's layers. It passes over a layer
// that does not load, and a CA outside the repository, since either fails the app later.
func (p *Plugin) ownHosts() []lookup.Host {
	var layers []policy.Layer
	for _, file := range p.PolicyFiles {
		if layer, err := policy.ReadLayer(file); err == nil {
			layers = append(layers, layer)
		}
	}
	own, err := policy.Build(layers...)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(own.Hosts(),
		func(host lookup.Host) bool { return host.CAFile != "" && p.folder.Confine(host.CAFile) != nil })
}

func (p *Plugin) hasRemoteChart() bool { return p.parameters.remote != location{} }

// fetcher returns the folder of a chart from a repository.
type fetcher func(context.Context, helm.Remote) (checkout.Folder, error)

// folderRecipe fails if the folder has manifests that would be left out, until the app says what it wants of them.
// Argo CD would prune their objects.
func (p *Plugin) folderRecipe() (folderRecipe, error) {
	found, err := newFolderRecipe(p.folder, p.parameters.directory)
	// A policy of this run has loaded as one, so it holds no object.
	found.skipped = p.PolicyFiles
	if err != nil || p.parameters.statesRecurse && !p.hasRemoteChart() {
		return found, err
	}
	isLeftOut := func(name string) bool { return p.hasRemoteChart() || strings.Contains(name, "/") }
	name, err := found.firstManifest(isLeftOut)
	switch {
	case name == "":
		return found, err
	case p.hasRemoteChart():
		return found, FolderError{fmt.Errorf("%s holds manifests, and only the chart that repoURL names is deployed; "+
			"move them to an app of their own, or name them in the parameter exclude", name)}
	}
	return found, FolderError{fmt.Errorf("%s holds manifests, and is in a subfolder; give the plugin the parameter "+
		`{name: recurse, string: "true"} to deploy subfolders, or "false" to leave them out`, name)}
}

// recipe says how the plugin renders the folder.
func (p *Plugin) recipe(
	ctx context.Context, fetch fetcher, cluster helm.Cluster, kustomizeOptions []string,
) (_ recipe, err error) {
	chart := p.folder
	switch kind := detectKind(p.folder); {
	case p.hasRemoteChart() && kind != folderKind:
		return nil, errors.New("the parameter repoURL names a chart, and this folder has a chart or a kustomization " +
			"of its own, which would be left out; give the app a folder with only its values, policy and lock file")
	case kind != folderKind && p.parameters.forFolder != nil:
		return nil, fmt.Errorf("the parameter %s applies only to a plain folder, not to a chart or a kustomization",
			p.parameters.forFolder[0])
	case p.hasRemoteChart():
		if _, err := p.folderRecipe(); err != nil {
			return nil, err
		}
		if chart, err = fetch(ctx, p.parameters.remote.remote()); err != nil {
			return nil, err
		}
	case kind != chartKind && p.parameters.forHelm != nil:
		return nil, fmt.Errorf("the parameter %s applies only to a Helm chart, and this folder is not one",
			p.parameters.forHelm[0])
	case kind == kustomizationKind:
		return kustomizationRecipe(kustomize.Build{Folder: p.folder, Options: kustomizeOptions}), nil
	case kind == folderKind:
		return p.folderRecipe()
	}
	// An app outside Argo CD's own namespace is called namespace_name.
	appName := p.variables[nameVariable]
	name := cmp.Or(p.parameters.releaseName, appName[strings.IndexByte(appName, '_')+1:], "release-name")
	if err := helm.CheckReleaseName(name); err != nil {
		return nil, fmt.Errorf("%w; set the releaseName parameter", err)
	}
	return chartRecipe(helm.Template{
		Chart: chart, Name: name, Namespace: p.Namespace, Cluster: cluster,
		ValueFiles: p.valueFiles, Values: []byte(p.parameters.values),
		Set:       mapValues(p.parameters.set, p.variables.expandOwn),
		SetString: mapValues(p.parameters.setString, p.variables.expandOwn),
		SkipCRDs:  p.parameters.skipCRDs,
	}), nil
}
