package guard

import (
	_ "embed"
	"strings"
)

//go:embed admission.yaml
var admission string

// Admission returns the ValidatingAdmissionPolicy and its binding. action is Deny, Warn or Audit.
func Admission(action string) string {
	return strings.Replace(admission, "validationActions: [Deny]", "validationActions: ["+action+"]", 1)
}
