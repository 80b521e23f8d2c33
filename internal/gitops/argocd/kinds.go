// Package argocd renders an app as Argo CD would: in the sidecar, as its config
// management plugin, and for --render, from the Application.
package argocd

import (
	"path"

	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/images"
)

// Group is that of Argo CD's kinds.
const Group = "argoproj.io"

// ApplicationKind is Argo CD's kind of release.
var ApplicationKind = release.Kind{
	ReleaseKind: checks.ReleaseKind{Group: Group, Name: "Application"}, Read: readApplication, Folders: appFolders,
}

func appFolders(o *manifest.Object) (folders []string) {
	spec := o.Node.Get("spec")
	for _, source := range append(spec.Get("sources").Items(), spec.Get("source")) {
		// The top of a repository is most likely that of another one.
		if folder := path.Join("/", source.TextOf("path")); folder != "/" {
			folders = append(folders, folder)
		}
	}
	return folders
}

var (
	appBypass = images.ReleaseBypass("give the app pinfloat's plugin and a policy, " +
		"point it at the output of pinfloat overlay, or set that in its values")
	remoteChartBypass = images.ReleaseBypass("point the app at a folder in Git with its policy, and name the chart " +
		"in the parameters repoURL, chart and version of pinfloat's plugin; or set that in its values")
)
