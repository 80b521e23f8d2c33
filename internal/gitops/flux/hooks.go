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

// hookSwitch is a setting of a release that decides whether Flux runs the hooks for some events.
type hookSwitch struct {
	isOff  bool
	events []string
}

func (s hookSwitch) isOn() bool { return !s.isOff }

func (h *HelmRelease) hookSwitches() []hookSwitch {
	return []hookSwitch{
		{!h.Actions.Test.Enable, manifest.HelmTestEvents},
		{h.Actions.Install.DisableHooks, []string{"pre-install", "post-install"}},
		{h.Actions.Upgrade.DisableHooks, []string{"pre-upgrade", "post-upgrade"}},
		{h.Actions.Rollback.DisableHooks, []string{"pre-rollback", "post-rollback"}},
		{h.Actions.Uninstall.DisableHooks, []string{"pre-delete", "post-delete"}},
	}
}

// switchedOff returns the settings that keep hooks from running.
func (h *HelmRelease) switchedOff() []hookSwitch {
	return slices.DeleteFunc(h.hookSwitches(), hookSwitch.isOn)
}

func (h *HelmRelease) idleEvents() (events []string) {
	for _, off := range h.switchedOff() {
		events = append(events, off.events...)
	}
	return events
}

// isIdle reports a hook that Flux renders and never runs.
func (h *HelmRelease) isIdle(events []string) bool {
	idle := h.idleEvents()
	runs := func(event string) bool { return !slices.Contains(idle, event) }
	return events != nil && !slices.ContainsFunc(events, runs)
}

// ExcludesIdleHooks returns a selector of annotations that leaves out hooks which Flux never runs, or "".
// A chart's tests often have random names, so that no list of names could stand for them.
func (h *HelmRelease) ExcludesIdleHooks() string {
	switch {
	case h.runsNoHooks():
		return "!" + manifest.HelmHook
	case h.idleEvents() != nil:
		return manifest.HelmHook + " notin (" + strings.Join(h.idleEvents(), ",") + ")"
	}
	return ""
}

func (h *HelmRelease) runsNoHooks() bool {
	return !slices.ContainsFunc(h.hookSwitches(), hookSwitch.isOn)
}

// IsExcluded reports whether that selector leaves an object out. It cannot name a hook for several events.
func (h *HelmRelease) IsExcluded(o *manifest.Object) bool {
	events := o.Annotation(manifest.HelmHook)
	return events != "" && h.runsNoHooks() || slices.Contains(h.idleEvents(), events)
}
