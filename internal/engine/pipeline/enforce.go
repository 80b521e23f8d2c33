package pipeline

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/jobs"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// mergedResult is what the merged policy made of an object.
type mergedResult struct {
	manifest.SelectorTarget
	// The object's entries in the attempt's lists start at these indexes.
	findings, exemptions, images int
	// plan is nil for a local-config object.
	plan *images.Plan
	// isLocalConfig is set for an object that kustomize says it will leave out.
	isLocalConfig bool
}

// enforce checks the object as it will be written, by the enforced layer alone.
func (a *attempt) enforce(merged mergedResult) {
	log := object.Log{
		File: a.log.File, Release: a.log.Release, OriginOf: a.log.OriginOf,
		KeepChanges: a.log.KeepChanges, InText: a.log.InText,
	}
	unsettled := merged.plan.Unsettled()
	for _, final := range merged.Rewritten() {
		a.checkOutput(&object.Context{
			SelectorTarget: a.finalTarget(merged.SelectorTarget, final), Policy: a.Policy.Enforced.Alone, Log: &log,
		}, merged, unsettled)
	}
	// Any manifest can set the local-config annotation, so such an object is checked, but meets no mustMatch.
	if !merged.isLocalConfig {
		a.log.Matched = append(a.log.Matched, log.Matched...)
	}
	var enforced []report.Finding
	for _, f := range log.Findings {
		if !unsettled[f.Path] || !checkid.IsAboutAnImage(f.Check) {
			enforced = append(enforced, f)
		}
	}
	a.log.Findings = append(a.log.Findings[:merged.findings],
		a.strongest(a.log.Findings[merged.findings:], enforced)...)
	a.log.Exemptions = append(a.log.Exemptions[:merged.exemptions],
		inEffect(slices.Concat(a.log.Exemptions[merged.exemptions:], log.Exemptions), enforced)...)
}

// finalTarget keeps a renamed Job under the entries that name it, and under that name in findings.
func (a *attempt) finalTarget(before manifest.SelectorTarget, final *manifest.Object) manifest.SelectorTarget {
	target := manifest.SelectorTarget{Object: final, Former: before.Former}
	if final.Name != before.Name && final.Is("batch", "Job") {
		target.Former = manifest.FormerName{Text: final.Name}
		final.Name = before.Name
	}
	if a.enforcedSelectsByContainer {
		target.Containers = locate.Containers(target, a.Policy.Enforced.Alone)
	}
	return target
}

func (a *attempt) checkOutput(r *object.Context, merged mergedResult, unsettled map[string]bool) {
	deferred := a.checkObject(r, func() {
		plan := a.enforcedRules.PlanOutput(r, a.imageFields(r, r.Policy.ChecksSuspects()), merged.plan)
		plan.Check()
		if a.keepsImages && !merged.isLocalConfig {
			// A team's location can hide an image from the merged policy, and verify must still check it.
			var seen images.Inventory
			plan.TakeInventory(&seen)
			seen.Final = slices.DeleteFunc(seen.Final,
				func(image images.Final) bool { return unsettled[image.Place.Path] })
			a.details.inventory.AddOverlooked(&seen, merged.images, a.Policy)
		}
		if job := jobs.Of(r); job != nil {
			job.CheckSpec()
		}
	})
	if deferred != nil {
		deferred.IsEnforced = true
		deferred.IsHidden = merged.isLocalConfig
	}
}

// strongest keeps one finding where both passes report the same. Between equals, that is the enforced one.
func (a *attempt) strongest(merged, enforced []report.Finding) []report.Finding {
	type key struct{ check, path, container, image string }
	about := func(f report.Finding) key { return key{f.Check, f.Path, f.Container, a.log.InText[f]} }
	severities := func(findings []report.Finding) map[key]report.Severity {
		found := map[key]report.Severity{}
		for _, f := range findings {
			// Two require entries may share an id and a path.
			if checkid.IsConfigurable(f.Check) || f.Check == report.NamespaceUnknown {
				found[about(f)] = f.Severity
			}
		}
		return found
	}
	byMerged, byEnforced := severities(merged), severities(enforced)
	var kept []report.Finding
	for _, f := range merged {
		if checkid.IsStronger(f.Severity, byEnforced[about(f)]) {
			kept = append(kept, f)
		}
	}
	for _, f := range enforced {
		if !checkid.IsStronger(byMerged[about(f)], f.Severity) {
			kept = append(kept, a.Policy.Enforced.Attribute(f))
		}
	}
	return kept
}

// inEffect drops the exemptions that both passes logged, and those that an enforced finding overrules.
func inEffect(exemptions []report.Exemption, enforced []report.Finding) (kept []report.Exemption) {
	type key struct{ check, container string }
	overruled := map[key]bool{}
	for _, f := range enforced {
		overruled[key{f.Check, f.Container}] = true
	}
	seen := map[report.Exemption]bool{}
	for _, e := range exemptions {
		if !seen[e] && !overruled[key{e.From, e.Container}] {
			kept = append(kept, e)
		}
		seen[e] = true
	}
	return kept
}
