package argocd

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// keepSynced takes out of an app's sources, in their order, the objects that Argo CD renders and never applies:
// hooks that it does not run, and all but the last of those with one name. The plugin still meets all of its own.
func keepSynced(sources []run.Part) {
	seen := map[[4]string]bool{}
	isDropped := func(o *manifest.Object) bool {
		key := [4]string{o.Group, o.Kind, o.Namespace, o.Metadata.TextOf("name")}
		isReplaced := seen[key]
		// Objects with generateName never clash.
		seen[key] = o.Metadata.TextOf("name") != ""
		return isReplaced || neverRuns(o)
	}
	for _, source := range slices.Backward(sources) {
		for i := range slices.Backward(source.Inputs) {
			if rest := source.Inputs[i].Without(source.Namespace, isDropped); source.Plugin == nil {
				source.Inputs[i] = rest
			}
		}
	}
}

// neverRuns reports a Helm test, a hook for a rollback, and an object that Argo CD is told to skip.
func neverRuns(o *manifest.Object) bool {
	events := o.HelmHookEvents()
	runs := func(event string) bool { return !manifest.IsHelmTest(event) && !strings.HasSuffix(event, "-rollback") }
	own := strings.TrimSpace(o.Annotation(manifest.ArgoCDHook))
	return !slices.ContainsFunc(events, runs) && (own == "Skip" || own == "" && events != nil)
}
