package images

import (
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/review"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Signing is what the signatures entries ask of a final image.
type Signing struct {
	Demands []Demand
	// IsLive is set if its rule goes past the lock file, so that each render must check it.
	IsLive bool
	// NotesFloat is set for an image without a digest, unless the policy has its own say on those.
	NotesFloat bool
	// AlsoUnsigned lists the other tags that track tried in vain.
	AlsoUnsigned []string
}

// Demand is one entry's claim on one build.
type Demand struct {
	Entry *policy.Signature
	// Build is at the registry to ask. Without a digest it stands for what its tag has now.
	Build    imageref.Ref
	Severity report.Severity
	// IsEnforced is set if the enforced layer gives that severity.
	IsEnforced bool
}

// matchSignatures gives the decision its entries. Those are then in use, even if they cannot reach it.
func (p *Plan) matchSignatures(d *decision) {
	switch site := d.site; {
	case p.Policy.Signatures == nil, site.Form == guess.Digest, site.LeftTo != "":
	case site.Suspicion != nil:
		ref := asRepository(site, site.Reference)
		d.signatures = p.signaturesOf(ref, p.mirrors.routes(ref.Name()))
	case d.routes != nil:
		d.signatures = p.signaturesOf(d.ref, d.routes)
	}
	for _, entry := range d.signatures {
		p.Match(&entry.Scope)
	}
}

// signaturesOf returns the entries that match an image, before its mirror or after it.
func (p *Plan) signaturesOf(ref imageref.Ref, routes []route) (entries []*policy.Signature) {
	target := imageref.Normalize(routes[0].target(ref.Repository))
	tag := ref.EffectiveTag()
	source := likeliestSource(p.Policy.Signatures, routes, tag)
	// Another layer's mirror must not give the image a name that hides it from an enforced entry.
	var enforcedSource string
	if enforced := p.Policy.Enforced; enforced != nil {
		enforcedSource = likeliestSource(enforced.Alone.Signatures, p.enforcedMirrors.routes(target), tag)
	}
	for _, entry := range p.Policy.Signatures {
		if entry.Covers(source, tag) || entry.Covers(target, tag) || p.isEnforced(entry) && entry.Covers(enforcedSource, tag) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// likeliestSource is the first of an image's possible names that any entry is for.
func likeliestSource(entries []*policy.Signature, routes []route, tag string) string {
	first := slices.IndexFunc(routes, func(r route) bool {
		return slices.ContainsFunc(entries, func(entry *policy.Signature) bool { return entry.Covers(r.source, tag) })
	})
	return routes[max(first, 0)].source
}

func (p *Plan) isEnforced(entry *policy.Signature) bool {
	return p.Policy.Enforced != nil && slices.Contains(p.Policy.Enforced.Alone.Signatures, entry)
}

// demands returns those of the entries that are not silenced here, for the image as ref.
func (p *Plan) demands(d *decision, entries []*policy.Signature, ref imageref.Ref) (demands []Demand) {
	for _, entry := range entries {
		demand := Demand{Entry: entry, Build: ref.WithRepository(d.routes[0].lookup(ref.Repository))}
		demand.Severity, demand.IsEnforced = p.severityOf(entry, d.site.Container)
		if p.isEnforced(entry) && ref.Digest == "" {
			// Another layer's lookup: source must not choose whose tag stands for the one that is pulled.
			target := d.routes[0].target(ref.Repository)
			demand.Build = ref.WithRepository(staying(p.enforcedMirrors.routes(imageref.Normalize(target)))[0].lookup(target))
		}
		if demand.Severity != checkid.Off {
			demands = append(demands, demand)
		}
	}
	return demands
}

// severityOf lets later layers raise that of an enforced entry, and never lower it.
func (p *Plan) severityOf(entry *policy.Signature, container string) (severity report.Severity, isEnforced bool) {
	under := func(r *review.Review) report.Severity {
		if !r.Enabled(report.ImageUnsigned, container) {
			return checkid.Off
		}
		return r.Policy.Severity(report.ImageUnsigned)
	}
	if !p.isEnforced(entry) {
		return under(p.Review), p.isOutput
	}
	least := under(&review.Review{Subject: p.Subject, Policy: p.Policy.Enforced.Alone, Log: p.Log})
	if least == report.Error {
		return least, true
	}
	if merged := under(p.Review); checkid.IsStronger(merged, least) {
		return merged, false
	}
	return least, true
}

// signing is for a decision whose result is just what will be pulled.
func (p *Plan) signing(d *decision) *Signing {
	demands := p.demands(d, d.signatures, d.ref)
	if demands == nil || d.isUnsettled {
		return nil
	}
	signing := &Signing{Demands: demands, AlsoUnsigned: d.alsoUnsigned}
	signing.IsLive = d.rule != nil && d.rule.Resolve == policy.Live
	if d.ref.Digest != "" {
		return signing
	}
	_, isStated := p.Policy.Checks[report.Unpinned]
	signing.NotesFloat = !isStated && !p.MayBeExempt(report.Unpinned, d.site.Container)
	if d.resolved.Digest != "" {
		signing.Demands = append(p.demands(d, d.signatures, d.ref.WithDigest(d.resolved.Digest)), demands...)
	}
	return signing
}

// isSigned asks whether a build that the image could become meets every demand that would fail the run.
// Both results are empty while a question is open.
func (p *Plan) isSigned(d *decision, build imageref.Ref) (bool, *report.Fault) {
	for _, demand := range p.demands(d, p.signaturesOf(build, d.routes), build) {
		if demand.Severity != report.Error {
			continue
		}
		if isSigned, fault := p.questions.Signature(demand.Build, &demand.Entry.Signer); !isSigned {
			return false, fault
		}
	}
	return true, nil
}

// unreachedBySignatures completes the sentence about an image whose build cannot be known, or is empty.
func (p *Plan) unreachedBySignatures(d *decision) string {
	origin := d.signatures[0].Origin
	switch {
	case p.Policy.Severity(report.ImageUnsigned) == checkid.Off, p.MayBeExempt(report.ImageUnsigned, d.site.Container):
	case d.site.Suspicion != nil:
		return fmt.Sprintf("is in no location, so the signatures entry at %s does not reach it; %s", origin, cure(d.site))
	case d.result != "" && !d.hasKnownTag():
		return fmt.Sprintf("does not show which build is pulled, so the signatures entry at %s does not reach it; give it a digest, or exempt it from %s", origin, report.ImageUnsigned)
	}
	return ""
}
