package images

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/mirror"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Denial is an entry of deny, as it holds for one image.
type Denial struct {
	*policy.Denial
	Severity report.Severity
	// enforcedBy is nil unless the enforced layer gives that severity.
	enforcedBy *policy.Enforced
}

// Predicate completes the sentence `image "..."`.
func (d *Denial) Predicate() string { return fmt.Sprintf("is denied at %s: %s", d.Origin, d.Reason) }

// Finding gives a message the denial's severity.
func (d *Denial) Finding(message string, place report.Place) report.Finding {
	finding := report.Finding{Check: report.ImageDenied, Severity: d.Severity, Message: message, Place: place}
	if d.enforcedBy != nil {
		return d.enforcedBy.Attribute(finding)
	}
	return finding
}

// Denials are the entries that match an image's name, and those that may have its digest.
type Denials []Denial

// Of returns the strongest that holds for the image with any of these digests, or nil.
func (all Denials) Of(digests ...string) (strongest *Denial) {
	for i := range all {
		d := &all[i]
		// The enforced layer's entries come last, and win between equals.
		if d.AppliesToDigest(digests...) && (strongest == nil || !checkid.IsStronger(strongest.Severity, d.Severity)) {
			strongest = d
		}
	}
	return strongest
}

// denialsOf takes an image before its mirror. An entry matches its name there, or after the mirror.
func (dc *Decider) denialsOf(ref imageref.Ref, routes []mirror.Route, isExempt exemptIn) Denials {
	return dc.denialsAmong(dc.policy.Deny, ref, routes, isExempt)
}

func (dc *Decider) denialsAmong(
	entries []*policy.Denial, ref imageref.Ref, routes []mirror.Route, isExempt exemptIn,
) (denials Denials) {
	if entries == nil {
		return nil
	}
	target, tag := imageref.Normalize(routes[0].Target(ref.Repository)), ref.EffectiveTag()
	for _, entry := range entries {
		isSource := func(route mirror.Route) bool { return entry.Names(route.Source, tag) }
		isEnforced := dc.policy.Enforced != nil && slices.Contains(dc.policy.Enforced.Alone.Deny, entry)
		// Another layer's mirror must not give the image a name that hides it from an enforced entry.
		if entry.Digests == nil && !entry.Names(target, tag) && !slices.ContainsFunc(routes, isSource) &&
			(!isEnforced || !slices.ContainsFunc(dc.enforcedMirrors.Routes(target), isSource)) {
			continue
		}
		denial := Denial{Denial: entry}
		if denial.Severity, isEnforced = dc.severityOf(report.ImageDenied, isEnforced, isExempt); isEnforced {
			denial.enforcedBy = dc.policy.Enforced
		}
		if denial.Severity != checkid.Off {
			denials = append(denials, denial)
		}
	}
	return denials
}

// denied tells a source which builds of the decision's image would fail the run.
func (dc *Decider) denied(d *Decision) *builds.Denied {
	if len(dc.policy.Deny) == 0 {
		return nil
	}
	isExempt := d.isExemptFrom(report.ImageDenied)
	why := func(tag, digest string) string {
		denial := dc.denialsOf(d.Ref.WithTag(tag), d.routes, isExempt).Of(digest)
		if denial == nil || denial.Severity != report.Error {
			return ""
		}
		return "it " + denial.Predicate()
	}
	key := fmt.Sprintf("%p %s %t", dc.policy, d.Ref.Repository, isExempt(dc.policy))
	if enforced := dc.policy.Enforced; enforced != nil {
		key += fmt.Sprint(" ", isExempt(enforced.Alone))
	}
	return &builds.Denied{Why: why, Key: key}
}

// denialOf returns the entry that refuses what an image field will hold, or nil.
func (p *Plan) denialOf(d *image) *Denial {
	ref, routes := d.Ref, d.routes
	switch field := d.Field; {
	case len(p.Policy.Deny) == 0, field.Form == guess.Prefix:
		return nil
	case field.Suspicion != nil && field.ManagedBy == "":
		ref = wholeReference(field)
		routes = mirror.WithoutMirror(p.mirrors.Routes(ref.Name()))
	// Without its build, a tracked image has no tag yet.
	case d.Result == "", d.Build.Order != nil && d.LacksBuild:
		return nil
	case field.Form != guess.Whole:
		ref = wholeReference(field).WithRepository(ref.Repository)
	}
	digests := []string{ref.Digest, d.Build.Digest}
	// An exemption is recorded only where it spares the image something.
	holding := slices.DeleteFunc(slices.Clone(p.Policy.Deny),
		func(entry *policy.Denial) bool { return !entry.AppliesToDigest(digests...) })
	return p.denialsAmong(holding, ref, routes, p.isExemptFrom(report.ImageDenied, d)).Of(digests...)
}

// checkDenied also holds a suspect to deny, as allowedRegistries does.
func (p *Plan) checkDenied(d *image) {
	denial := p.denialOf(d)
	if denial == nil {
		return
	}
	reference, predicate := cmp.Or(d.Result, d.Field.Shown()), denial.Predicate()
	switch search := d.Build.Search; {
	case search != nil && search.Waiting != nil:
		predicate += "; a newer build waits for minAge, and --only with --now takes it"
	case d.isLocked() && (search == nil || search.Sightings == nil):
		predicate += "; to move the lock file off it, run pinfloat lock --update"
	}
	p.record(d, denial.Finding(p.sentence(d, reference, predicate), p.Place(d.Field.At)))
}
