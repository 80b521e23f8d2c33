// Package argocd renders an app as Argo CD would: in the sidecar, as its config
// management plugin, and for --render, from the Application.
package argocd

import (
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/images"
)

const group = "argoproj.io"

// Argo CD's kinds of release.
var (
	ApplicationKind = release.Kind{
		ReleaseKind: checks.ReleaseKind{Group: group, Name: "Application"}, Read: readApplication,
	}
	ApplicationSetKind = release.Kind{ReleaseKind: checks.ReleaseKind{
		Group: group, Name: "ApplicationSet",
		WhyNotRendered: "pinfloat expands no ApplicationSet; " +
			"pipe its Applications in, from: argocd appset generate FILE -o json | jq '[.] | flatten[]'",
	}}
)

var (
	appBypass = images.ReleaseBypass("give the app pinfloat's plugin and a policy, " +
		"point it at the output of pinfloat overlay, or set that in its values")
	remoteChartBypass = images.ReleaseBypass("point the app at a folder in Git with its policy, and name the chart " +
		"in the parameters repoURL, chart and version of pinfloat's plugin; or set that in its values")
)
