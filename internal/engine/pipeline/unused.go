package pipeline

import (
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func inPolicy(origin policy.Origin) report.Place {
	return report.Place{Source: origin.File, File: origin.File, Line: origin.Line}
}

// unmatchedEntries reports the entries with mustMatch that found nothing.
func (r *run) unmatchedEntries(matched, inHooks map[*policy.Scope]bool) []report.Finding {
	findings := r.unmatchedIn(r.Policy, matched, inHooks)
	enforced := r.Policy.Enforced
	if enforced == nil {
		return findings
	}
	for _, f := range r.unmatchedIn(enforced.Alone, matched, inHooks) {
		findings = slices.DeleteFunc(findings, func(merged report.Finding) bool { return merged == f })
		findings = append(findings, enforced.Attribute(f))
	}
	return findings
}

func (r *run) unmatchedIn(p *policy.Policy, matched, inHooks map[*policy.Scope]bool) (findings []report.Finding) {
	add := func(scope *policy.Scope, lack, cause string) {
		switch {
		case inHooks[scope]:
			cause = "what it matches is in a hook, and Helm 3 does not pass those to pinfloat"
		case r.mayLackHooks():
			cause += ", or be in a hook, which Helm 3 does not pass to pinfloat"
		}
		findings = append(findings, report.Finding{
			Check: report.MustMatch, Severity: report.Error, Message: lack + "; " + cause,
			Place: inPolicy(scope.Origin),
		})
	}
	for i := range p.Images {
		rule := &p.Images[i]
		if rule.MustMatch && !matched[&rule.Scope] {
			add(&rule.Scope, fmt.Sprintf("the rule for %s has mustMatch, and matches no image", rule.Match),
				"the image or its field may have been renamed (pinfloat images lists them)")
		}
	}
	for i := range p.Require {
		entry := &p.Require[i]
		if entry.MustMatch && entry.Severity != checkid.Off && !matched[&entry.Scope] {
			add(&entry.Scope, "this require entry has mustMatch, and selects no object",
				"the object may have been renamed")
		}
	}
	return findings
}

// unusedEntries reports the image rules and signatures entries that had no
// effect, and the entries that can never match.
func unusedEntries(
	p *policy.Policy, rules *images.Rules, matched, inHooks map[*policy.Scope]bool,
) (findings []report.Finding) {
	severity := p.Severity(report.UnusedRule)
	isExempt := slices.ContainsFunc(p.Exempt,
		func(e policy.Exemption) bool { return e.Covers(report.UnusedRule) && e.Select.SelectsAll() })
	if severity == checkid.Off || isExempt {
		return nil
	}
	addAs := func(severity report.Severity, section string, origin policy.Origin, message string) {
		place := inPolicy(origin)
		place.Path = section
		findings = append(findings, report.Finding{
			Check: report.UnusedRule, Severity: severity, Message: message, Place: place,
		})
	}
	add := func(section string, origin policy.Origin, message string) { addAs(severity, section, origin, message) }
	addUnmatchable := func(entry policy.Unmatchable) {
		own := severity
		if entry.IsMatch {
			own = p.SeverityOr(report.UnusedRule, report.Error)
		}
		addAs(own, entry.Section, entry.Origin,
			fmt.Sprintf("this %s entry has a part that can never match: %s", entry.Section, entry.Cause))
	}
	for i := range p.Images {
		rule := &p.Images[i]
		whyUnused := rules.WhyUnused(i)
		// A single pattern that has decided an image can match, however odd it looks.
		if whyUnused == "" && len(rule.Match) == 1 && !rule.Match[0].HasAlternatives() &&
			rule.Select.WhyNeverMatches() == "" {
			continue
		}
		failsAlready := rule.MustMatch && !matched[&rule.Scope]
		if unmatchable := rule.Unmatchable(); unmatchable.Cause != "" {
			addUnmatchable(unmatchable)
		} else if whyUnused != "" && !failsAlready {
			add("images", rule.Origin,
				fmt.Sprintf("the images rule for %s decided nothing: %s", rule.Match.Written(), whyUnused))
		}
	}
	for _, entry := range p.Signatures {
		if !matched[&entry.Scope] && !inHooks[&entry.Scope] && entry.Match.WhyNeverMatches() == "" {
			add("signatures", entry.Origin, fmt.Sprintf(
				"the signatures entry for %s matches no image (pinfloat images lists them)", entry.Match.Written()))
		}
	}
	for _, unmatchable := range p.UnmatchableEntries() {
		addUnmatchable(unmatchable)
	}
	if p.Enforced != nil {
		if stated := p.Enforced.Alone.LockFile; stated != nil {
			add("lockFile", stated.Origin, "lockFile is not used in an enforced file, since each app keeps its own")
		}
		for _, entry := range p.Enforced.Overruled {
			add("registries", entry.Origin, fmt.Sprintf("this registries entry is not used: the enforced %s names "+
				"%s, so only that file can say how to reach it", p.Enforced.Name, entry.Host))
		}
	}
	return findings
}
