package images

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/mirror"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// checkAllowed holds what will be pulled to allowedRegistries.
func (p *Plan) checkAllowed(d *image) {
	allowed, field := p.Policy.Allowed, d.Field
	if allowed == nil || slices.Contains(allowed.Prefixes, policy.AnyRegistry) {
		return
	}
	outside := fmt.Sprintf("is outside allowedRegistries at %s", allowed.Origin)
	switch {
	case d.Result != "", d.reachedAs != nil:
		final := cmp.Or(d.Result, field.Reference)
		switch {
		case isAllowed(allowed, field, final):
		case p.bypass != nil:
			p.reportImage(report.RegistryNotAllowed, d, final, outside+"; "+p.bypass.NoMirror)
		default:
			p.reportImage(report.RegistryNotAllowed, d, final, outside+"; "+p.cureOutside(d))
		}
	case field.ManagedBy == locate.ManagedByRegistry:
		p.reportWritten(report.RegistryNotAllowed, d,
			"names no registry, so its operator's own registry serves it, which "+outside+
				"; put the registry into its name")
	// A digest has no registry, and an image with a parameter is checked by the part before that.
	case field.Suspicion == nil, field.Form == guess.Digest, field.ManagedBy != "":
	case !isAllowed(allowed, field, field.Reference):
		p.reportWritten(report.RegistryNotAllowed, d, fmt.Sprintf(
			"%s, and in no location; %s; if it is no image, exempt it from %s", outside, p.cureOutside(d),
			policy.FromDiscover))
	}
}

func isAllowed(allowed *policy.Allowed, field *locate.ImageField, reference string) bool {
	name := asRepository(field, reference).Name()
	return slices.ContainsFunc(allowed.Prefixes, func(prefix string) bool { return mirror.IsUnder(name, prefix) })
}
