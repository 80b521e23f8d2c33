package argocd

import (
	"os"
	"regexp"
	"strings"
)

// expand fills in Argo CD's build variables, and as there, $$ before one keeps it as text.
// Any other $ is text: the sidecar's own variables may hold credentials.
func expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	const name = `(?:ARGOCD_APP_\w+|ARGOCD_ENV_\w+|KUBE_VERSION|KUBE_API_VERSIONS)`
	use := regexp.MustCompile(`\$+(?:\{` + name + `\}|` + name + `\b)`)
	return use.ReplaceAllStringFunc(text, func(match string) string {
		variable := strings.TrimLeft(match, "$")
		signs := len(match) - len(variable)
		if signs%2 == 1 {
			variable = os.Getenv(strings.Trim(variable, "{}"))
		}
		return strings.Repeat("$", signs/2) + variable
	})
}
