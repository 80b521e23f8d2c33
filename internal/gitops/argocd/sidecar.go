package argocd

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/config/policy"
)

// IsRendering reports whether Argo CD started this process.
func IsRendering() bool { return os.Getenv(nameVariable) != "" }

// ClusterFromEnvironment reads the variables by which Argo CD describes the cluster to a plugin.
func ClusterFromEnvironment() helm.Cluster {
	return helm.Cluster{
		KubeVersion: os.Getenv(kubeVersionVariable),
		APIVersions: strings.FieldsFunc(os.Getenv(apiVersionsVariable), func(r rune) bool { return r == ',' }),
	}
}

// OpenInSidecar reads the working folder and the environment that Argo CD gives a plugin.
// sidecar holds the sidecar's own layers. A namespace that is not empty takes the place of the app's.
func OpenInSidecar(sidecar []policy.Layer, namespace string) (*Plugin, error) {
	env := variables{}
	for _, assignment := range os.Environ() {
		name, value, _ := strings.Cut(assignment, "=")
		env[name] = value
	}
	all, err := decodeParameters(env["ARGOCD_APP_PARAMETERS"])
	if err != nil {
		return nil, err
	}
	folder, err := workingFolder(env[pathVariable])
	if err != nil {
		return nil, err
	}
	plugin := &Plugin{Namespace: cmp.Or(namespace, env[namespaceVariable]), folder: folder, variables: env}
	return plugin, plugin.open(all, sidecar)
}

// workingFolder finds the root by climbing the app's source path. Argo CD may
// send only a part of the repository, so it climbs only while the names agree.
func workingFolder(sourcePath string) (source.Folder, error) {
	folder, err := source.Open(".")
	if err != nil {
		return folder, err
	}
	root, rest := folder.Dir(), filepath.Clean("/"+sourcePath)
	for filepath.Dir(rest) != rest && filepath.Base(rest) == filepath.Base(root) {
		root, rest = filepath.Dir(root), filepath.Dir(rest)
	}
	if folder, err = source.Open(root); err != nil {
		return folder, err
	}
	if filepath.Dir(rest) != rest {
		folder = folder.AsPart(rest, "Argo CD sends only that much under --plugin-use-manifest-generate-paths, "+
			"so add the file to the app's annotation "+generatePathsAnnotation)
	}
	return folder.Enter(".")
}
