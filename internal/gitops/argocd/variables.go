package argocd

import (
	"os"
	"regexp"
	"strings"
)

const (
	nameVariable        = "ARGOCD_APP_NAME"
	namespaceVariable   = "ARGOCD_APP_NAMESPACE"
	pathVariable        = "ARGOCD_APP_SOURCE_PATH"
	kubeVersionVariable = "KUBE_VERSION"
	apiVersionsVariable = "KUBE_API_VERSIONS"
)

// variables holds Argo CD's build variables, and in the sidecar all its others.
type variables map[string]string

// expandAll is what Argo CD itself does: any name is a variable, an unknown one is empty, and $$ is a dollar sign.
func (v variables) expandAll(text string) string {
	return os.Expand(text, func(name string) string {
		if name == "$" {
			return name
		}
		return v[name]
	})
}

// expandOwn is what the plugin does. It fills in only the build variables, and $$ before one
// keeps it as text. Any other $ is text: the sidecar's own variables may hold credentials.
func (v variables) expandOwn(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	const name = `(?:ARGOCD_APP_\w+|ARGOCD_ENV_\w+|KUBE_VERSION|KUBE_API_VERSIONS)`
	use := regexp.MustCompile(`\$+(?:\{` + name + `\}|` + name + `\b)`)
	return use.ReplaceAllStringFunc(text, func(match string) string {
		variable := strings.TrimLeft(match, "$")
		signs := len(match) - len(variable)
		if signs%2 == 1 {
			variable = v[strings.Trim(variable, "{}")]
		}
		return strings.Repeat("$", signs/2) + variable
	})
}

func mapValues(values map[string]string, change func(string) string) map[string]string {
	changed := make(map[string]string, len(values))
	for key, value := range values {
		changed[key] = change(value)
	}
	return changed
}
