package images

import (
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/mirror"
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

// Demand is the signature that one entry asks of one build.
type Demand struct {
	Entry *policy.Signature
	// Build is at the registry to ask. Without a digest it stands for what its tag has now.
	Build imageref.Ref
	// Store is the repository to ask for the signature. It is Build's, unless the entry names one.
	Store    string
	Severity report.Severity
	// IsEnforced is set if the enforced layer gives that severity.
	IsEnforced bool
}

// Signed returns a digest in the repository that holds its signatures.
func (d Demand) Signed(digest string) imageref.Ref {
	return imageref.Ref{Repository: d.Store, Digest: digest}
}

// signaturesOfField returns the entries that match a decision's image, also where that is only a suspect.
func (dc *Decider) signaturesOfField(d *Decision) []*policy.Signature {
	switch field := d.Field; {
	case dc.policy.Signatures == nil, field.Form == guess.Digest, field.ManagedBy != "":
	case field.Suspicion != nil:
		ref := asRepository(field, field.Reference)
		return dc.signaturesOf(ref, dc.mirrors.Routes(ref.Name()))
	case d.routes != nil:
		return dc.signaturesOfResult(d, d.Ref)
	}
	return nil
}

// signaturesOfResult returns the entries for what the decision's rule makes of the image. An enforced
// entry follows the image to the repository that another layer's rule gives it.
func (dc *Decider) signaturesOfResult(d *Decision, result imageref.Ref) []*policy.Signature {
	entries := dc.signaturesOf(result, d.routes)
	if !dc.isRenamedByTeam(d) {
		return entries
	}
	for _, before := range []imageref.Ref{d.Written, result.WithRepository(d.Written.Repository)} {
		for _, entry := range dc.signaturesOf(before, d.readings) {
			if dc.isEnforced(entry) && !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// isRenamedByTeam reports an image that gets its repository from a rule which is not the enforced layer's.
func (dc *Decider) isRenamedByTeam(d *Decision) bool {
	if dc.policy.Enforced == nil || d.Rule == nil || d.Ref.Name() == d.Written.Name() {
		return false
	}
	return !slices.ContainsFunc(dc.policy.Enforced.Alone.Images, func(rule policy.ImageRule) bool {
		return rule.OriginOf("repository") == d.Rule.OriginOf("repository")
	})
}

// signaturesOf returns the entries that match an image, before its mirror or after it.
func (dc *Decider) signaturesOf(ref imageref.Ref, routes []mirror.Route) (entries []*policy.Signature) {
	target := imageref.Normalize(routes[0].Target(ref.Repository))
	tag := ref.EffectiveTag()
	source := likeliestSource(dc.policy.Signatures, routes, tag)
	// Another layer's mirror must not give the image a name that hides it from an enforced entry.
	var enforcedSource string
	if enforced := dc.policy.Enforced; enforced != nil {
		enforcedSource = likeliestSource(enforced.Alone.Signatures, dc.enforcedMirrors.Routes(target), tag)
	}
	for _, entry := range dc.policy.Signatures {
		if entry.Covers(source, tag) || entry.Covers(target, tag) ||
			dc.isEnforced(entry) && entry.Covers(enforcedSource, tag) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// likeliestSource is the first of an image's possible names that any entry is for.
func likeliestSource(entries []*policy.Signature, routes []mirror.Route, tag string) string {
	first := slices.IndexFunc(routes, func(r mirror.Route) bool {
		return slices.ContainsFunc(entries, func(entry *policy.Signature) bool { return entry.Covers(r.Source, tag) })
	})
	return routes[max(first, 0)].Source
}

func (dc *Decider) isEnforced(entry *policy.Signature) bool {
	return dc.policy.Enforced != nil && slices.Contains(dc.policy.Enforced.Alone.Signatures, entry)
}

// demands returns those of the entries that are not turned off for the image as ref.
func (dc *Decider) demands(
	d *Decision, entries []*policy.Signature, ref imageref.Ref, isExempt exemptIn,
) (demands []Demand) {
	for _, entry := range entries {
		demand := Demand{Entry: entry, Build: d.lookup(ref)}
		demand.Severity, demand.IsEnforced = dc.severityOf(report.ImageUnsigned, dc.isEnforced(entry), isExempt)
		if dc.isEnforced(entry) && ref.Digest == "" {
			// A team's mirror with lookup: source must not send the check to another
			// registry than the one that is pulled from.
			target := d.Route().Target(ref.Repository)
			route := mirror.WithoutMirror(dc.enforcedMirrors.Routes(imageref.Normalize(target)))[0]
			demand.Build = ref.WithRepository(route.LookupName(target))
		}
		demand.Store = demand.Build.Repository
		if entry.Repository != "" {
			demand.Store = dc.mirrors.Routes(imageref.Normalize(entry.Repository))[0].LookupName(entry.Repository)
		}
		if demand.Severity != checkid.Off {
			demands = append(demands, demand)
		}
	}
	return demands
}

// signing is for a decision whose result is just what will be pulled.
func (p *Plan) signing(d *image) *Signing {
	demandsOn := func(ref imageref.Ref) []Demand {
		demands := p.demands(&d.Decision, d.Signatures, ref, p.isExemptFrom(report.ImageUnsigned, d))
		for i := range demands {
			demands[i].IsEnforced = demands[i].IsEnforced || p.IsEnforced
		}
		return demands
	}
	signing := &Signing{Demands: demandsOn(d.Ref), IsLive: d.Rule != nil && d.Rule.Resolve == policy.Live}
	if signing.Demands == nil || d.IsUnsettled {
		return nil
	}
	if search := d.Build.Search; search != nil && search.IsLastResort {
		for _, passed := range search.PassedOver {
			signing.AlsoUnsigned = append(signing.AlsoUnsigned, passed.Tag)
		}
	}
	if d.Ref.Digest != "" {
		return signing
	}
	_, isStated := p.Policy.Checks[report.Unpinned]
	signing.NotesFloat = !isStated && !p.MayBeExempt(report.Unpinned, d.Field.Container)
	if d.Build.Digest != "" {
		signing.Demands = append(demandsOn(d.Ref.WithDigest(d.Build.Digest)), signing.Demands...)
	}
	return signing
}

// isSigned is the condition that a tracked build has each signature whose lack would fail the run.
func (dc *Decider) isSigned(d *Decision) builds.Condition {
	isExempt := d.isExemptFrom(report.ImageUnsigned)
	return func(tag, digest string, batch *lookups.Lookups) (refusal, fault *report.Fault) {
		build := d.Ref.WithTag(tag).WithDigest(digest)
		for _, demand := range dc.demands(d, dc.signaturesOfResult(d, build), build, isExempt) {
			if demand.Severity != report.Error {
				continue
			}
			switch isSigned, fault := batch.Signature(demand.Signed(digest), &demand.Entry.Signer); {
			case fault != nil && fault.Check == report.ImageUnsigned:
				return fault, nil
			case !isSigned:
				return nil, fault
			}
		}
		return nil, nil
	}
}

func (p *Plan) needsSignature(d *image) bool {
	return d.Signatures != nil && p.Policy.Severity(report.ImageUnsigned) != checkid.Off &&
		!p.MayBeExempt(report.ImageUnsigned, d.Field.Container)
}

// unreachedBySignatures completes the sentence about an image whose build cannot be known, or is empty.
func (p *Plan) unreachedBySignatures(d *image) string {
	origin := d.Signatures[0].Origin
	switch {
	case !p.needsSignature(d):
	case d.Field.Suspicion != nil && d.reachedAs == nil:
		return fmt.Sprintf("is in no location, so the signatures entry at %s does not reach it; %s", origin,
			p.cure(d))
	case d.reachedAs != nil, d.Result != "" && !d.hasKnownTag():
		return fmt.Sprintf("does not show which build is pulled, so the signatures entry at %s does not reach it; %s",
			origin, p.orExempt(d, "give it a digest"))
	}
	return ""
}
