package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Plugin is a folder that an app renders with pinfloat's plugin.
type Plugin struct {
	// Namespace is the app's destination.
	Namespace string

	folder    source.Folder
	variables variables
	// generatePaths is the app's annotation of that name. The sidecar does not get it.
	generatePaths string

	parameters parameters
	// policyFiles are the paths of the app's own layers, inside the repository. valueFiles are absolute.
	policyFiles, valueFiles []string
}

// open takes the app's parameters, and the layers that the sidecar has.
func (p *Plugin) open(all []given, sidecar []policy.Layer) (err error) {
	if p.parameters, err = parseParameters(all); err != nil {
		return err
	}
	if err := p.findPolicyFiles(sidecar); err != nil {
		return err
	}
	valueFiles := p.parameters.valueFiles
	// As beside a chart in Git, the folder's values.yaml needs no parameter.
	if p.hasRemoteChart() && len(valueFiles) == 0 && p.folder.Has(helm.ValuesFile) {
		valueFiles = []string{helm.ValuesFile}
	}
	p.valueFiles, err = findValueFiles(valueFiles, false, func(entry string) (namedFile, error) {
		name := p.variables.expandOwn(entry)
		return namedFile{p.folder, name}, checkParameterPath(name)
	})
	if err != nil {
		return fmt.Errorf("valueFiles: %w", err)
	}
	return nil
}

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

func (p *Plugin) hasRemoteChart() bool { return p.parameters.remote != location{} }

// plainFolder fails if the folder has manifests that would be left out, until the app says what it wants of them.
// Argo CD would prune their objects.
func (p *Plugin) plainFolder() (plainFolder, error) {
	found, err := newPlainFolder(p.folder, p.parameters.directory)
	// A policy of this run has loaded as one, so it holds no object.
	found.skipped = p.policyFiles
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

func (p *Plugin) fetchChart(
	ctx context.Context, renderer *release.Renderer, hosts []lookup.Host,
) (*helm.Archive, error) {
	remote := p.parameters.remote.namedChart()
	remote.Hosts = hosts
	artifact, err := renderer.Fetch(ctx, remote)
	return helm.NewArchive(artifact.Archive), err
}

// Render adds the app's manifests to a reader.
func (p *Plugin) Render(ctx context.Context, renderer *release.Renderer, into *streams.Reader) (err error) {
	template := helm.Template{
		Chart: p.folder, Namespace: p.Namespace, Cluster: renderer.Cluster,
		ValueFiles: p.valueFiles, Values: []byte(p.parameters.values),
		Set:       mapValues(p.parameters.set, p.variables.expandOwn),
		SetString: mapValues(p.parameters.setString, p.variables.expandOwn),
		SkipCRDs:  p.parameters.skipCRDs,
	}
	// A policy that does not load fails the app later.
	if own, _, err := p.Load(nil); err == nil {
		template.Hosts = own.Hosts()
		renderer.OutlinesCRDs = renderer.OutlinesCRDs && !own.MayRead(manifest.CRDGroup, manifest.CRDKind)
	}
	switch kind := detectKind(p.folder); {
	case p.hasRemoteChart() && kind != folderKind:
		return errors.New("the parameter repoURL names a chart, and this folder has a chart or a kustomization " +
			"of its own, which would be left out; give the app a folder with only its values, policy and lock file")
	case kind != folderKind && p.parameters.forFolder != nil:
		return fmt.Errorf("the parameter %s applies only to a plain folder, not to a chart or a kustomization",
			p.parameters.forFolder[0])
	case p.hasRemoteChart():
		if _, err := p.plainFolder(); err != nil {
			return err
		}
		if template.Packaged, err = p.fetchChart(ctx, renderer, template.Hosts); err != nil {
			return err
		}
	case kind != chartKind && p.parameters.forHelm != nil:
		return fmt.Errorf("the parameter %s applies only to a Helm chart, and this folder is not one",
			p.parameters.forHelm[0])
	case kind == kustomizationKind:
		return readBuild(ctx, renderer, kustomize.Build{Folder: p.folder, Hosts: template.Hosts}, into)
	case kind == folderKind:
		folder, err := p.plainFolder()
		if err != nil {
			return err
		}
		return folder.read(into)
	}
	// An app outside Argo CD's own namespace is called namespace_name.
	appName := p.variables[nameVariable]
	appName = appName[strings.IndexByte(appName, '_')+1:]
	template.Name = cmp.Or(p.parameters.releaseName, appName, helm.DefaultReleaseName)
	if err := helm.CheckReleaseName(template.Name); err != nil {
		return fmt.Errorf("%w; set the releaseName parameter", err)
	}
	return readChart(ctx, renderer, template, into)
}
