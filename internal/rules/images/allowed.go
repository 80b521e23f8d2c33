package images

import (
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// checkAllowed holds what will be pulled to allowedRegistries.
func (p *Plan) checkAllowed(d *decision) {
	allowed, site := p.Policy.Allowed, d.site
	if allowed == nil || slices.Contains(allowed.Prefixes, policy.AnyRegistry) {
		return
	}
	outside := fmt.Sprintf("is outside allowedRegistries at %s", allowed.Origin)
	switch {
	case d.result != "":
		advice := "; add a mirror for it, or its registry to that list"
		if p.isHook {
			advice = "; no mirror reaches a hook under Helm 3, so set it in the chart's values"
		}
		if !isAllowed(allowed, site, d.result) {
			p.reportImage(report.RegistryNotAllowed, site, d.result, outside+advice)
		}
	case site.LeftTo == locate.LeftToRegistry:
		p.reportWritten(report.RegistryNotAllowed, site, "has no host, so its operator's own registry serves it, which "+outside+"; give the name its host")
	// A digest has no registry, and what is left to a parameter is judged by its fixed start.
	case site.Suspicion == nil, site.Form == guess.Digest, site.LeftTo != "":
	case !isAllowed(allowed, site, site.Reference):
		p.reportWritten(report.RegistryNotAllowed, site, fmt.Sprintf(
			"%s, and in no location; to mirror it, %s; if it is no image, exempt it from %s", outside, cure(site), policy.FromDiscover))
	}
}

func isAllowed(allowed *policy.Allowed, site *locate.Site, reference string) bool {
	name := asRepository(site, reference).Name()
	covers := func(prefix string) bool {
		_, isUnder := cutPrefix(name, prefix)
		return isUnder
	}
	return slices.ContainsFunc(allowed.Prefixes, func(prefix string) bool { return slices.ContainsFunc(readings(prefix), covers) })
}
