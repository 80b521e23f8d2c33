package overlay

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/flux"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// shortestSecret leaves out the values that any text may hold by chance, such as a user called postgres.
const shortestSecret = 10

// secretValue is one value of a Secret among the objects, in each form that a text may hold it in.
type secretValue struct {
	name, key string
	forms     []string
}

func secretValuesIn(inputs []streams.Input) (values []secretValue) {
	for i := range inputs {
		for _, o := range inputs[i].OfKind("", "Secret") {
			for _, value := range o.SecretValues() {
				text := strings.TrimSpace(value.Text)
				asPassword := url.UserPassword("", text).String()[1:]
				forms := []string{text, url.QueryEscape(text), url.PathEscape(text), asPassword}
				for i := 0; len(text) < shortestSecret && i < len(forms); i++ {
					// As the password of a URL, even a short one is there by no chance.
					forms[i] = ":" + forms[i] + "@"
				}
				if text != "" && text != manifest.Placeholder {
					values = append(values, secretValue{o.Name, value.Field.Key(), slices.Compact(forms)})
				}
			}
		}
	}
	return values
}

// checkValues reports operations that would hold a Secret's value, since the overlay is committed.
// It also reports those that could never match, since the cluster has another value in some place.
func (p *patched) checkValues(all []operation) {
	if len(all) == 0 {
		return
	}
	for _, o := range append(slices.Clip(all), operation{path: p.namePattern()}) {
		text, unknown := fmt.Sprint(o.path, o.value), ""
		if p.part.chart != nil {
			unknown = p.part.chart.rendered.UnknownIn(text)
		} else if strings.Contains(text, manifest.Placeholder) {
			unknown = flux.UnknownValue
		}
		if where := o.path; unknown != "" {
			if o.op == "" {
				where = "/metadata/name"
			}
			p.part.refuse("the patch for %s %s at %s would hold %s", p.Kind, p.Name, where, unknown)
			break
		}
	}
	for _, n := range p.copied {
		if p.HidesValue(n) {
			p.part.report(report.UnsafeEdit, p.Object,
				"the policy changes %s, and an overlay holds nothing of a Secret; "+
					"set the image in the Secret itself, or take out the location that leads there", n.PathFrom(p.Node))
			return
		}
	}
	for _, o := range all {
		if secret, isHeld := p.part.secretIn(o.value); isHeld {
			p.part.report(report.UnsafeEdit, p.Object,
				"%s would stand whole in the overlay, and it holds the value of %s in the Secret %s; "+
					"take that out of the text, or exempt this object from discover", o.path, secret.key, secret.name)
			return
		}
	}
}

// secretIn passes over a name or a reference that stands alone, which a Secret may hold too.
func (all *patching) secretIn(value any) (secretValue, bool) {
	if text, isText := value.(string); isText && !imageref.IsValid(text) {
		for _, secret := range all.secrets {
			if slices.ContainsFunc(secret.forms, func(form string) bool { return strings.Contains(text, form) }) {
				return secret, true
			}
		}
	}
	return secretValue{}, false
}
