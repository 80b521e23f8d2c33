package images

import (
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/version"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// decision is what becomes of one site.
type decision struct {
	site *locate.Site
	// rule is nil if none applies; note may say why.
	rule *policy.ImageRule
	note string
	// written is the site's reference, and ref that after the rule, before mirroring.
	written, ref imageref.Ref
	routes       []route
	// result is the final reference, or "" if there is no valid one.
	result string
	// resolved is the tag whose digest the rule needed, under its source's name, with that digest.
	resolved lock.Entry
	// order is set where that tag is tracked.
	order *version.Series
	// pullPolicy is the one in force after the rules.
	pullPolicy string
	// lacksDigest is set where the rule needs a digest that is not looked up.
	lacksDigest bool
	// isUnsettled is set where a fault, or a lock file that is yet to come, hides what the image will be.
	isUnsettled bool
	// meantBy is the rule that asks for an image in the output, where none is applied.
	meantBy *policy.ImageRule
	// signatures are the entries that match the image.
	signatures []*policy.Signature
	// alsoUnsigned lists the other tags that track tried, where none is signed.
	alsoUnsigned []string
}

// rolls reports whether the decision has an entry in the pod template's annotation.
func (d *decision) rolls() bool {
	return d.resolved.Digest != "" && d.rule.RollOnChange && canRoll(d.site)
}

func (p *Plan) decide(site *locate.Site) decision {
	d := decision{site: site}
	switch {
	case site.Suspicion != nil:
		return d
	case site.LeftTo != "":
		d.note = "left to " + string(site.LeftTo)
		return d
	case site.Fault != "":
		p.Report(report.ImageValid, site.At, "the image at %s %s", p.Path(site.Node), site.Fault)
		return d
	case site.Form != guess.Whole:
		p.decideMirrorOnly(&d)
		return d
	}
	// A block scalar's final line break is no part of what a rule matches.
	d.written = imageref.Parse(strings.TrimRight(site.Reference, "\n"))
	d.ref = d.written
	d.routes = p.likeliestRoutes(&d)
	switch {
	case p.isOutput:
		d.meantBy = p.ruleBehind(&d)
		d.routes = staying(d.routes)
	case p.isHook:
		d.routes = staying(d.routes)
	default:
		p.chooseRule(&d)
	}
	if fault := p.rewrite(&d); fault != nil {
		d.isUnsettled = fault.Check != report.ImageValid
		p.reportWritten(fault.Check, site, fault.Message)
	}
	return d
}

// rewrite applies the rule and the mirror. A fault completes the sentence `image "..."`.
func (p *Plan) rewrite(d *decision) *report.Fault {
	text := d.site.Reference
	if d.rule != nil && !keepsLogin(d) {
		if fault := p.applyRule(d); fault != nil {
			return fault
		}
		text = d.ref.String()
	} else if d.routes[0].moves() {
		text = d.ref.String()
	}
	if err := imageref.Check(text); err != nil {
		if d.site.Reference == "" && d.ref.Repository == "" {
			err = imageref.Check("")
		}
		return &report.Fault{Check: report.ImageValid, Message: err.Error()}
	}
	if fault := p.addDigest(d); fault != nil {
		return fault
	}
	return d.applyMirror()
}

// applyMirror sets the result.
func (d *decision) applyMirror() *report.Fault {
	final := d.ref.WithRepository(d.routes[0].target(d.ref.Repository))
	if final.Repository != d.ref.Repository {
		if err := d.routes[0].checkTarget(final); err != nil {
			return &report.Fault{Check: report.ImageRule, Message: fmt.Sprintf("under the mirror at %s %v", d.routes[0].mirror.Origin, err)}
		}
	}
	d.result = final.String()
	return nil
}

// anyName completes a prefix, so that mirrors and patterns can take it for a repository.
const anyName = "/any---name"

// asRepository reads a site, or a result for it, as a reference.
func asRepository(site *locate.Site, text string) imageref.Ref {
	if site.Form == guess.Prefix {
		return imageref.Ref{Repository: imageref.NormalizePrefix(text) + anyName}
	}
	return imageref.Parse(strings.TrimRight(text, "\n"))
}

// decideMirrorOnly is for a site without a tag of its own, which no rule can be applied to.
func (p *Plan) decideMirrorOnly(d *decision) {
	d.note = "mirror only"
	d.written = asRepository(d.site, d.site.Reference)
	d.ref = d.written
	d.routes = p.mirrors.routes(d.ref.Name())
	if p.onlyJudges() {
		d.routes = staying(d.routes)
	}
	if !d.routes[0].moves() {
		d.result = d.site.Reference
		return
	}
	if fault := d.applyMirror(); fault != nil {
		p.reportWritten(fault.Check, d.site, fault.Message)
	}
	d.result = strings.TrimSuffix(d.result, anyName)
}

// keepsLogin reports a rule that would turn user:password@host into the valid image user:password.
func keepsLogin(d *decision) bool {
	return (d.rule.Repository == "" || d.rule.Tag == "") && imageref.HasLogin(d.written.String())
}

// applyRule settles the repository and the tag, and which digest goes.
func (p *Plan) applyRule(d *decision) *report.Fault {
	rule := d.rule
	if rule.Repository != "" {
		d.ref = d.ref.WithRepository(rule.Repository)
		d.routes = p.mirrors.routes(d.ref.Name())
	}
	if rule.Tag != "" {
		d.ref = d.ref.WithTag(rule.Tag)
	}
	if rule.Track != nil && !d.site.ChangesTag && imageref.IsRepository(d.ref.Repository) {
		if fault := p.follow(d); fault != nil {
			return fault
		}
	}
	keepsTag := d.ref.Tag == d.written.Tag
	switch mode := rule.Mode(); {
	case mode == policy.Float && d.ref.IsDigestOnly() && rule.Track != nil && !d.site.ChangesTag:
		// Its tag is yet to come.
	case mode == policy.Float && d.ref.IsDigestOnly():
		return &report.Fault{Check: report.ImageRule, Message: fmt.Sprintf("has a digest and no tag, so it cannot float; give the rule at %s a tag", rule.Origin)}
	case rule.Digest != "":
		d.ref = d.ref.WithDigest(rule.Digest)
	// The digest that would replace the chart's is not looked up.
	case mode == policy.Pin && d.site.ChangesTag && keepsTag:
		d.lacksDigest = !d.ref.IsDigestOnly()
	case keepsTag && (mode == policy.Keep || rule.ChartDigest == policy.KeepDigest), mode == policy.Pin && d.ref.IsDigestOnly():
	default:
		d.ref = d.ref.WithDigest("")
	}
	return nil
}

func (p *Plan) addDigest(d *decision) *report.Fault {
	if d.rule == nil {
		return nil
	}
	pins := d.rule.Mode() == policy.Pin && d.ref.Digest == ""
	rolls := d.rule.RollOnChange && canRoll(d.site)
	isTracked := d.rule.Track != nil
	var fault *report.Fault
	switch {
	case d.site.ChangesTag:
		d.lacksDigest = d.lacksDigest || pins || rolls || isTracked
	case !isTracked && (pins || rolls):
		fault = p.findDigest(d)
	}
	if pins {
		d.ref = d.ref.WithDigest(d.resolved.Digest)
	}
	return fault
}

// causes lists the entries that made the result differ from what was written.
func (d *decision) causes() (causes []policy.Origin) {
	if d.rule != nil && d.ref.String() != d.site.Reference {
		causes = d.rule.Origins()
	}
	if r := d.routes[0]; r.moves() {
		causes = append(causes, r.mirror.Origin)
	}
	return causes
}
