package images

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// checkPossible reports a value that may be an image, if the policy would have something to say of that image.
func (p *Plan) checkPossible(d *image) {
	field := d.Field
	if d.reachedAs != nil {
		return
	}
	concern, cure := p.concernAbout(d)
	switch {
	case concern == "":
	case p.HidesValue(field.Node):
		p.reportOnce(d, fmt.Sprintf("%s of this Secret may hold an image that the policy concerns, "+
			"and nothing in it is changed; "+
			"set the image in the chart's values, or exempt the Secret from %s", p.Path(field.Node),
			policy.FromDiscover))
	default:
		shown := strconv.Quote(field.Shown())
		// Users choose the keys of such a map, so a plain word there may be anything.
		if !field.IsInText() && !strings.ContainsAny(field.Reference, "/:") && manifest.LiesInFreeFormMap(field.Node) {
			shown = "the value"
		}
		p.reportOnce(d, fmt.Sprintf("%s at %s may be an image, and stays as it is; if it is one, %s, so %s; if not, "+
			"exempt it from %s",
			shown, p.Path(field.Node), concern, cure(d), policy.FromDiscover))
	}
}

// reportOnce gives one note however often a string repeats a name, and however many images a Secret's key holds.
func (p *Plan) reportOnce(d *image, message string) {
	if p.noted == nil {
		p.noted = map[string]bool{}
	}
	if !p.noted[message] {
		p.noted[message] = true
		p.reportAbout(p.Policy.Severity(report.ImagePossible), report.ImagePossible, d, message)
	}
}

// concernAbout says what the policy would make of a possible image, or is empty, and gives the advice.
func (p *Plan) concernAbout(d *image) (concern string, cure func(*image) string) {
	field := d.Field
	if entry := p.entryThatWouldChange(d); entry != "" {
		return entry + " does not reach it", p.cure
	}
	if allowed := p.Policy.Allowed; allowed != nil && !isAllowed(allowed, field, field.Reference) {
		return "it is outside allowedRegistries at " + allowed.Origin.String(), p.cureOutside
	}
	if denial := p.denialOf(d); denial != nil {
		return "it " + denial.Predicate(), p.cure
	}
	if d.Signatures != nil {
		return "the signatures entry at " + d.Signatures[0].Origin.String() + " does not reach it", p.cure
	}
	return "", nil
}
