package overlay

import (
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// shortestSecret leaves out the values that any text may hold by chance, such as a user called postgres.
const shortestSecret = 10

// secretValue is one value of a Secret among the objects.
type secretValue struct{ name, key, text string }

func secretValuesIn(objects []*manifest.Object) (values []secretValue) {
	for _, o := range objects {
		if !o.IsSecret() {
			continue
		}
		for _, value := range o.SecretValues() {
			if text := strings.TrimSpace(value.Text); len(text) >= shortestSecret {
				values = append(values, secretValue{o.Name, value.Field.Key(), text})
			}
		}
	}
	return values
}

// refuseSecrets reports a patch that would hold a value of a Secret, since the overlay is committed.
func (p *part) refuseSecrets(one *patched) {
	for _, n := range one.copied {
		path := n.PathFrom(one.Node)
		if one.HidesValue(n) {
			p.report(report.UnsafeEdit, one.Object, "the policy changes %s, and an overlay holds nothing of a Secret; "+
				"set the image in the Secret itself, or take out the location that leads there", path)
			return
		}
		if secret, isHeld := p.secretIn(n); isHeld {
			p.report(report.UnsafeEdit, one.Object,
				"%s would stand whole in the overlay, and it holds the value of %s in the Secret %s; "+
					"take that out of the text, or exempt this object from discover", path, secret.key, secret.name)
			return
		}
	}
}

// refuseUnknowns reports a patch that could never match, since the cluster has another value in some place.
func (p *part) refuseUnknowns(one *patched, patch kustomize.Patch) {
	if p.Flux == nil {
		return
	}
	// No exemption may let this through.
	if unknown := p.Flux.UnknownIn(fmt.Sprint(patch.Patch, *patch.Target)); unknown != "" {
		p.refuseWhole(p, "the patch for %s %s would hold %s", one.Kind, one.Name, unknown)
	}
}

// secretIn passes over a reference that stands alone, which a Secret may name too.
func (p *part) secretIn(n *yamledit.Node) (secretValue, bool) {
	if text := n.Text(); strings.ContainsAny(text, " \t\n\",;=") {
		for _, secret := range p.secrets {
			if strings.Contains(text, secret.text) {
				return secret, true
			}
		}
	}
	return secretValue{}, false
}
