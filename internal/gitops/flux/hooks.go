package flux

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

const noHooks = "nohooks"

// MayLeaveHooks reports a release whose hooks are patched or not by helm-controller's version and feature gates.
func (h *HelmRelease) MayLeaveHooks() bool { return h.Spec.PostRenderStrategy == "" }

// hookEvents is nil for a document that is no hook, or that does not parse, which a later step reports.
func hookEvents(document yamledit.Document) []string {
	if !bytes.Contains(document.Text, []byte(manifest.HelmHook)) {
		return nil
	}
	tree, err := yamledit.Parse(document)
	if err != nil {
		return nil
	}
	return manifest.NewObject(tree.Root(), "").HelmHookEvents()
}

func (h *HelmRelease) runsNoHooks() bool {
	return h.Actions.Install.DisableHooks && h.Actions.Upgrade.DisableHooks && !h.Actions.Test.Enable
}

// isIdle reports a hook that Flux renders and never runs.
func (h *HelmRelease) isIdle(events []string) bool {
	runs := func(event string) bool {
		return !h.runsNoHooks() && (h.Actions.Test.Enable || !manifest.IsHelmTest(event))
	}
	return events != nil && !slices.ContainsFunc(events, runs)
}

// ExcludesIdleHooks returns a selector of annotations that leaves out the hooks which Flux never runs, or "".
// A chart's tests often have random names, so that no list of names could stand for them.
func (h *HelmRelease) ExcludesIdleHooks() string {
	switch {
	case h.runsNoHooks():
		return "!" + manifest.HelmHook
	case !h.Actions.Test.Enable:
		return manifest.HelmHook + " notin (" + strings.Join(manifest.HelmTestEvents, ",") + ")"
	}
	return ""
}

// IsExcluded reports whether that selector leaves an object out.
func (h *HelmRelease) IsExcluded(o *manifest.Object) bool {
	events := o.Annotation(manifest.HelmHook)
	return events != "" && h.runsNoHooks() || !h.Actions.Test.Enable && slices.Contains(manifest.HelmTestEvents, events)
}

// HookSettings returns the fields of the release's object that decide which hooks need patches.
func (h *HelmRelease) HookSettings(object *manifest.Object) []*yamledit.Node {
	spec := object.Node.Get("spec")
	fields := []*yamledit.Node{spec.Get("postRenderStrategy")}
	if !h.Actions.Test.Enable {
		fields = append(fields, spec.Get("test", "enable"))
	}
	if h.runsNoHooks() {
		fields = append(fields, spec.Get("install", "disableHooks"), spec.Get("upgrade", "disableHooks"))
	}
	return fields
}
