package render

import (
	"fmt"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/rules/guard"
)

// GuardAction is what the cluster does about an update that drops the guard's label.
type GuardAction string

// Under Warn the client is told, and under Audit the API server's audit log. Both let the update pass.
const (
	Deny  GuardAction = "deny"
	Warn  GuardAction = "warn"
	Audit GuardAction = "audit"
)

// GuardActions lists the actions.
func GuardActions() []string { return []string{string(Deny), string(Warn), string(Audit)} }

// Guard returns the ValidatingAdmissionPolicy and binding, as YAML, for
// workloads that a policy with guard: true labels.
func Guard(action GuardAction) (string, error) {
	inKubernetes, isKnown := map[GuardAction]string{Deny: "Deny", Warn: "Warn", Audit: "Audit"}[action]
	if !isKnown {
		advice := textmatch.Nearest(string(action), GuardActions())
		return "", run.OfPolicy(fmt.Errorf("unknown action %q; %s", action, advice))
	}
	return guard.Admission(inKubernetes), nil
}
