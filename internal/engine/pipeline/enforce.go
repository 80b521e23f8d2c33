package pipeline

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/jobs"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/review"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// firstLook is what the merged policy made of an object.
type firstLook struct {
	manifest.Subject
	// The object's entries in the attempt's lists start at these indexes.
	findings, exemptions, images int
	// unsettled is as for images.Plan.
	unsettled map[string]bool
	// isLocalConfig is set for an object that kustomize says it will leave out.
	isLocalConfig bool
}

func (a *attempt) startLook(subject manifest.Subject) firstLook {
	return firstLook{Subject: subject, findings: len(a.log.Findings), exemptions: len(a.log.Exemptions), images: len(a.details.inventory.Final)}
}

// enforce judges the object as it will be written, by the enforced layer alone.
func (a *attempt) enforce(first firstLook) {
	log := review.Log{File: a.log.File, KeepChanges: a.log.KeepChanges}
	for _, final := range first.Rewritten() {
		a.judgeOutput(&review.Review{Subject: a.finalSubject(first.Subject, final), Policy: a.Policy.Enforced.Alone, Log: &log}, first)
	}
	// A manifest can call itself local, so that spares it nothing, and lets it stand in for nothing.
	if !first.isLocalConfig {
		a.log.Matched = append(a.log.Matched, log.Matched...)
	}
	var enforced []report.Finding
	for _, f := range log.Findings {
		if !first.unsettled[f.Path] || !checkid.IsAboutAnImage(f.Check) {
			enforced = append(enforced, a.Policy.Enforced.Claim(f))
		}
	}
	a.log.Findings = append(a.log.Findings[:first.findings], strongest(a.log.Findings[first.findings:], enforced)...)
	a.log.Exemptions = append(a.log.Exemptions[:first.exemptions], inEffect(slices.Concat(a.log.Exemptions[first.exemptions:], log.Exemptions), enforced)...)
}

// finalSubject keeps a renamed Job under the entries that name it, and under that name in findings.
func (a *attempt) finalSubject(before manifest.Subject, final *manifest.Object) manifest.Subject {
	subject := manifest.Subject{Object: final, Former: before.Former}
	if final.Name != before.Name && final.Is("batch", "Job") {
		subject.Former = manifest.FormerName{Text: final.Name}
		final.Name = before.Name
	}
	if a.enforcedSelectsByContainer {
		subject.Containers = locate.Containers(subject, a.Policy.Enforced.Alone)
	}
	return subject
}

func (a *attempt) judgeOutput(r *review.Review, first firstLook) {
	before := len(r.Log.Findings)
	checks.Identity(r)
	plan := a.enforcedRules.PlanOutput(r, locate.Find(r, r.Policy.JudgesSuspects()))
	plan.CarryOut()
	if a.KeepImages && !first.isLocalConfig {
		// verify must reach what another layer's location hides.
		var seen images.Inventory
		plan.TakeInventory(&seen)
		seen.Final = slices.DeleteFunc(seen.Final, func(image images.Final) bool { return first.unsettled[image.Place.Path] })
		a.details.inventory.AddOverlooked(&seen, first.images)
	}
	if job := jobs.Of(r); job != nil {
		job.CheckSpec()
	}
	checks.Rendering(r, r.Log.Findings[before:])
	checks.Labels(r)
	held := checks.Require(r, &a.data)
	if held != nil {
		held.IsEnforced = true
		held.IsHidden = first.isLocalConfig
		a.details.held = append(a.details.held, held)
	}
}

// strongest keeps one finding where both looks report the same. Between equals, that is the enforced one.
func strongest(merged, enforced []report.Finding) []report.Finding {
	type subject struct{ check, path, container string }
	about := func(f report.Finding) subject { return subject{f.Check, f.Path, f.Container} }
	severities := func(findings []report.Finding) map[subject]report.Severity {
		found := map[subject]report.Severity{}
		for _, f := range findings {
			// Two require entries may share an id and a path.
			if _, isBuiltIn := checkid.Find(checkid.Configurable, f.Check); isBuiltIn || f.Check == report.NamespaceUnknown {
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
			kept = append(kept, f)
		}
	}
	return kept
}

// inEffect drops the exemptions that both looks logged, and those that an enforced finding overrules.
func inEffect(exemptions []report.Exemption, enforced []report.Finding) (kept []report.Exemption) {
	type subject struct{ check, container string }
	overruled := map[subject]bool{}
	for _, f := range enforced {
		overruled[subject{f.Check, f.Container}] = true
	}
	seen := map[report.Exemption]bool{}
	for _, e := range exemptions {
		if !seen[e] && !overruled[subject{e.From, e.Container}] {
			kept = append(kept, e)
		}
		seen[e] = true
	}
	return kept
}
