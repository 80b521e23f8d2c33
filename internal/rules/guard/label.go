// Package guard keeps an upgrade that skips pinfloat from undoing its work. The
// filter labels workloads, and an admission policy refuses an update that drops the label.
package guard

import (
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
)

const labelKey = "pinfloat.dev/guard"

// Label records the label that the policy's guard asks for. It is on the workload's own metadata, so nothing rolls.
func Label(r *object.Context) {
	setting := r.Policy.Guard
	if setting == nil || !isGuarded(r) {
		return
	}
	value := "disabled"
	if setting.IsEnabled {
		value = "enabled"
	}
	label := r.Metadata.Get("labels", labelKey)
	if label.Text() != value {
		r.Set(object.At{Node: label}, yamledit.String(value), setting.Origin)
	}
}

// isGuarded must agree with the resources in admission.yaml. A hook is created anew, and never updated.
func isGuarded(r *object.Context) bool {
	isWorkload := r.Is("apps", "Deployment") || r.Is("apps", "StatefulSet") || r.Is("apps", "DaemonSet") ||
		r.Is("batch", "CronJob")
	return isWorkload && !r.IsHook() && !r.IsHelmHook()
}
