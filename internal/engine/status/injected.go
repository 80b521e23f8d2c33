package status

import (
	"slices"
	"strings"
)

// managedFields is one client's entry in a pod's record of who wrote which field.
// Its keys are of the form k:{"name":"web"}.
type managedFields struct {
	FieldsV1 struct {
		Spec struct {
			InitContainers map[string]struct{} `json:"f:initContainers"`
			Containers     map[string]struct{} `json:"f:containers"`
		} `json:"f:spec"`
	} `json:"fieldsV1"`
}

func (m managedFields) wrote(container string) bool {
	key := `k:{"name":"` + container + `"}`
	_, isInit := m.FieldsV1.Spec.InitContainers[key]
	_, isMain := m.FieldsV1.Spec.Containers[key]
	return isInit || isMain
}

// injectorMarks are annotations that some webhooks leave on a pod. They serve where kubectl has left
// managedFields out, as it does by default.
type injectorMarks struct {
	Istio   string `json:"sidecar.istio.io/status"`
	Linkerd string `json:"linkerd.io/proxy-version"`
	Vault   string `json:"vault.hashicorp.com/agent-inject-status"`
}

func (m injectorMarks) claim(container string) bool {
	return m.Istio != "" && strings.HasPrefix(container, "istio-") ||
		m.Linkerd != "" && strings.HasPrefix(container, "linkerd-") ||
		m.Vault != "" && strings.HasPrefix(container, "vault-agent")
}

// showsAuthors reports whether the pod tells who wrote its containers.
func (p *pod) showsAuthors() bool {
	return slices.ContainsFunc(p.Metadata.ManagedFields,
		func(m managedFields) bool { return m.FieldsV1.Spec.Containers != nil })
}

// injected names the containers that were in no manifest: those of kubectl debug, and those of a webhook.
// The API server records each field's author before webhooks run, so what they add has none.
func (p *pod) injected() (names []string) {
	showsAuthors := p.showsAuthors()
	for _, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		hasAuthor := slices.ContainsFunc(p.Metadata.ManagedFields,
			func(m managedFields) bool { return m.wrote(c.Name) })
		if showsAuthors && !hasAuthor || p.Metadata.Annotations.claim(c.Name) {
			names = append(names, c.Name)
		}
	}
	for _, c := range p.Spec.EphemeralContainers {
		names = append(names, c.Name)
	}
	return names
}

// mayHideInjection reports a pod in which a webhook's container could not be told from the others.
func (p *pod) mayHideInjection() bool {
	return !p.showsAuthors() && len(p.Spec.InitContainers)+len(p.Spec.Containers) > 1
}
