package argocd

import (
	"net/url"
	"strings"
	"testing"
)

// FuzzParameters wants a chart's repository to be one that Helm can be given: a URL without a login.
func FuzzParameters(f *testing.F) {
	f.Add(`[{"name": "repoURL", "string": "https://charts.example"}, {"name": "chart", "string": "a"}, {"name": "version", "string": "1.0.0"}]`)
	f.Add(`[{"name": "repoURL", "string": "oci://me:secret@r.example/a"}, {"name": "version", "string": "1"}]`)
	f.Add(`[{"name": "set", "map": {"a.b": "c"}}, {"name": "policy", "array": ["../p.yaml"]}, {"name": "skipCrds", "string": "true"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		all, err := decodeParameters(text)
		if err != nil {
			return
		}
		parsed, err := parseParameters(all)
		if err != nil || parsed.remote == (location{}) {
			return
		}
		repository := parsed.remote.remote().Repository
		if address, err := url.Parse(repository); err != nil || address.User != nil || strings.HasPrefix(repository, "-") {
			t.Fatalf("%q is accepted", repository)
		}
	})
}

// FuzzBuildVariables wants no text of an app to read another of the sidecar's variables.
func FuzzBuildVariables(f *testing.F) {
	f.Add("$ARGOCD_APP_NAME $$ARGOCD_ENV_A ${TOKEN} $TOKEN $$${KUBE_VERSION}")
	f.Fuzz(func(t *testing.T, text string) {
		const secret = "\x00"
		sidecar := variables{"TOKEN": secret, "A": secret, nameVariable: "$TOKEN", kubeVersionVariable: "${A}"}
		if expanded := sidecar.expandOwn(text); strings.Count(expanded, secret) != strings.Count(text, secret) {
			t.Fatalf("%q gives %q", text, expanded)
		}
	})
}
