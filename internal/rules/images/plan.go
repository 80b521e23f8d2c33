package images

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/mirror"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Rules is a Decider with what one run learns from its decisions. It is safe for concurrent use.
type Rules struct {
	Decider
	// Accounts is needed only if the policy adds pull secrets.
	Accounts manifest.Accounts
	// LockFile is the path of the one that the sources read.
	LockFile string
	// LeavesHooks says that the filter will not get Helm's hooks.
	LeavesHooks bool
	// IsEnforced says that the policy is the enforced layer alone.
	IsEnforced bool

	// hookUsage is for the hooks that are left, where a rule has no effect.
	usage, hookUsage usage
	renames          renames
	tables           tables
}

// NewRules prepares a policy for one run.
func NewRules(p *policy.Policy, sources builds.Sources) *Rules {
	return &Rules{
		Decider: NewDecider(p, sources), usage: make(usage, len(p.Images)), hookUsage: make(usage, len(p.Images)),
	}
}

// Absorb adds what another part of the run has learnt under the same policy.
func (rules *Rules) Absorb(other *Rules) {
	rules.usage.absorb(other.usage)
	rules.hookUsage.absorb(other.hookUsage)
	for key, how := range other.renames.first {
		rules.renames.add(key, how)
	}
	for repository, kept := range other.tables.byRepository {
		rules.tables.add(repository, kept)
	}
}

// Plan is the decisions for the images of one object.
type Plan struct {
	*Rules
	*object.Context
	// Edits counts the log's changes once Write has ended. Those after them are not about an image.
	Edits      int
	images     []image
	addsSecret bool
	// bypass is set where the images are deployed as they are written.
	bypass *Bypass
	// noted holds the messages about possible images.
	noted map[string]bool
	// These two are by repository, and are filled when advice first needs them.
	discoveries map[string][]string
	withoutTag  map[string]*locate.ImageField
}

// image is a decision with what its object's plan adds to it.
type image struct {
	Decision
	// pullPolicyInForce is the field's value after the edits.
	pullPolicyInForce string
	// edited is what Write has changed of how the image is pulled.
	edited struct {
		reference, rollAnnotation, pullPolicy bool
		secretOf                              *mirror.Mirror
	}
	// repush is set once it has been reported.
	repush *report.Repush
	// For the enforced layer, intent is its rule that the image is for or comes from. reachedAs
	// is the merged policy's decision, where that has reached what is only a suspect here.
	intent    *policy.ImageRule
	reachedAs *Decision
	// isLeftOut is set for what the enforced layer discovers, and the merged policy has passed by.
	isLeftOut bool
	// isNamedInVain is set where a rule is for this image in particular, and cannot reach it.
	isNamedInVain bool
}

// Plan decides each field, and records no edit.
// If that leaves look-ups pending, the plan must be made again with their answers.
func (rules *Rules) Plan(
	r *object.Context, fields []locate.ImageField, keepsImages bool, batch *lookups.Lookups,
) *Plan {
	p := &Plan{Rules: rules, Context: r, images: make([]image, len(fields))}
	for i := range fields {
		d := &p.images[i]
		d.Decision = rules.Decide(Request{&fields[i], &r.SelectorTarget, keepsImages}, batch)
		p.recordChoice(&d.Decision, rules.usage)
		p.reportFault(d)
		p.reportSearch(d)
		p.recordTable(d)
	}
	return p
}

func (p *Plan) reportFault(d *image) {
	switch field := d.Field; {
	case d.Fault != nil:
		p.reportWritten(d.Fault.Check, d, d.Fault.Message)
	case field.Fault != "" && field.Suspicion == nil && field.ManagedBy == "":
		p.Report(report.ImageValid, field.At, "the image at %s %s", p.Path(field.Node), field.Fault)
	}
}

// Check reports on the images that result.
func (p *Plan) Check() {
	p.checkPullPolicies()
	for i := range p.images {
		d := &p.images[i]
		if d.Field.IsPossible() {
			p.checkPossible(d)
			continue
		}
		// An entry is in use even where it cannot reach the image.
		for _, entry := range d.Signatures {
			p.Match(&entry.Scope)
		}
		p.checkFinal(d)
		p.checkPinned(d)
		p.checkReach(d)
		p.checkAllowed(d)
		p.checkDenied(d)
	}
}

// IsMirrored reports whether a mirror changes one of the images, or adds a pull secret.
func (p *Plan) IsMirrored() bool {
	return p.addsSecret || slices.ContainsFunc(p.images,
		func(d image) bool { return d.Result != "" && d.Route().Moves() })
}

// reportWritten reports a sentence about the reference as it was written.
func (p *Plan) reportWritten(check string, d *image, predicate string) {
	p.reportWrittenAs(p.Policy.Severity(check), check, d, predicate)
}

// reportWrittenAs is reportWritten for a finding whose severity the check alone does not decide.
func (p *Plan) reportWrittenAs(severity report.Severity, check string, d *image, predicate string) {
	shown := d.Field.Shown()
	message := p.sentence(d, shown, predicate)
	if shown == object.Withheld && !p.HidesValue(d.Field.Node) {
		message = "the image at " + p.Path(d.Field.Node) + " " + predicate
	}
	p.reportAbout(severity, check, d, message)
}

// reportImage reports a sentence about a reference that is safe to show outside a Secret.
func (p *Plan) reportImage(check string, d *image, reference, predicate string) {
	p.reportAbout(p.Policy.Severity(check), check, d, p.sentence(d, reference, predicate))
}

func (p *Plan) sentence(d *image, reference, predicate string) string {
	if p.HidesValue(d.Field.Node) {
		reference = object.Withheld
	}
	return Sentence(reference, predicate)
}

func (p *Plan) reportAbout(severity report.Severity, check string, d *image, message string) {
	if p.ReportAs(severity, check, d.Field.At, "%s", message) {
		p.tellApart(d, p.Log.Findings[len(p.Log.Findings)-1])
	}
}

// record adds a finding whose severity is decided already.
func (p *Plan) record(d *image, finding report.Finding) {
	p.Log.Findings = append(p.Log.Findings, finding)
	p.tellApart(d, finding)
}

// tellApart keeps the image that a finding is about, where its field may hold several.
func (p *Plan) tellApart(d *image, finding report.Finding) {
	if p.Log.InText != nil && d.Field.IsInText() {
		p.Log.InText[finding] = cmp.Or(d.Result, d.Field.Reference)
	}
}

// Sentence joins a reference and what is said of it. If the reference is withheld, so is the rest, which may quote it.
func Sentence(reference, predicate string) string {
	if reference == object.Withheld {
		return "an image in this Secret fails the check; its value is withheld"
	}
	return "image " + strconv.Quote(reference) + " " + predicate
}
