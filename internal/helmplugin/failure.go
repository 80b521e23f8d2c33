// Package helmplugin makes pinfloat a Helm 4 post-renderer plugin. Helm 3 needs no
// help: it runs the binary as a plain filter.
package helmplugin

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// PluginFlag is the first argument that plugin.yaml passes. Installed plugins
// depend on it, so it must stay.
const PluginFlag = "--helm4-plugin"

// Failure returns what to print, with exit code 0, to fail under Helm 4. Helm 4
// drops a plugin's stderr, but shows its own error about this document, which
// quotes the message, and stops before it touches the cluster.
func Failure(message string) string {
	// The lead-in also keeps the text from ever being a valid !!int.
	return "apiVersion: !!int " + yamledit.Quote("pinfloat failed:\n"+strings.TrimSpace(message)+"\n") +
		"\nkind: PinfloatFailure\n"
}

// NoManifests is what to print for input without any, as from a chart that has
// only a crds folder. Helm 4 takes empty output for a failure.
const NoManifests = "# pinfloat: the chart has no manifests\n"
