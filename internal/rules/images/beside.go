package images

import (
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// checkUnnamedParts fails a rule whose digest would stand beside the tag or repository of another build.
func (p *Plan) checkUnnamedParts(d *image) {
	for _, part := range d.Field.Unnamed {
		if d.Rule != nil && d.contradicts(part) {
			p.reportWritten(report.ImageRule, d, fmt.Sprintf(
				"has another %s in %s, which its location leaves out, so the digest and the tag would be of "+
					"different builds; add %s: %s to that location",
				part.Part, part.Name, part.Part, yamledit.Quote(part.Name)))
		}
	}
}

func (d *image) contradicts(part locate.UnnamedPart) bool {
	isLookedUp := d.Build.Digest != ""
	switch part.Part {
	case policy.RepositoryPart:
		return isLookedUp && !strings.HasSuffix(d.Written.Name(), "/"+part.Value) &&
			imageref.Normalize(part.Value) != d.Written.Name()
	case policy.TagPart:
		return isLookedUp && part.Value != d.Build.Tag
	}
	keepsDigest := d.Ref.Tag == d.Written.Tag &&
		(d.Rule.Mode() == policy.Keep || d.Rule.ChartDigest == policy.KeepDigest && d.Ref.Digest == "")
	return !keepsDigest && (part.Value == "" || part.Value != d.Ref.Digest)
}

// writeVersion keeps an operator's version field equal to the tag, where it was.
func (p *Plan) writeVersion(d *image) {
	field := d.Field.Version
	if field == nil || d.Ref.Tag == d.Written.Tag {
		return
	}
	bare := func(text string) string { return strings.TrimPrefix(text, "v") }
	stated, wanted := field.Text(), bare(d.Ref.Tag)
	if strings.HasPrefix(stated, "v") {
		wanted = "v" + wanted
	}
	// An operator refuses a version such as latest or 3.5-slim.
	isNumbers := strings.Trim(bare(wanted), "0123456789.") == "" &&
		strings.Count(wanted, ".") == strings.Count(stated, ".")
	at := object.At{Node: field, Container: d.Field.Container}
	switch {
	case strings.Contains(d.Ref.Tag, bare(stated)) && (!isNumbers || wanted == stated):
	case isNumbers && bare(stated) == bare(d.Written.Tag) && !field.Edited():
		p.Edit(object.Change{At: at, From: func() string { return stated }, To: wanted, Causes: d.Rule.Origins()},
			func(mark int) error { return field.Set(yamledit.String(wanted), "", mark) })
	case field.Result().Text() != wanted:
		p.reportWritten(report.PartialRewrite, d, fmt.Sprintf(
			"gets the tag %s, but %s stays, and the operator goes by that; set it to match in the chart's values",
			d.Ref.Tag, p.Path(field)))
	}
}

// checkPartial reports a rewrite that may not have its effect.
func (p *Plan) checkPartial(d *image) {
	dropsDigest := d.hasMode(policy.Float) && d.Written.Digest != "" && d.Ref.Digest == ""
	switch {
	case d.Field.IsPrefixSetting() && d.Route().Moves():
		p.reportWritten(report.PartialRewrite, d,
			fmt.Sprintf("becomes %s by a setting that holds only its prefix; the program that reads the prefix "+
				"may compare it with its own default, and then choose other names or tags, so check what it pulls, "+
				"and then exempt it from %s", d.Result, report.PartialRewrite))
	case d.Field.HasDefaultName() && imageref.Parse(d.Result).Name() != d.Written.Name():
		p.reportWritten(report.PartialRewrite, d,
			"has its repository from its location's defaults, so the new one is added as a part "+
				"that the chart does not have; check that the program reads it")
	// Kubernetes pulls latest with Always unless it is told otherwise.
	case dropsDigest && d.Field.PullPolicy == nil && d.Ref.EffectiveTag() != imageref.Latest &&
		d.pullPolicy() == policy.Always:
		p.reportWritten(report.PartialRewrite, d,
			"loses its digest, and has no pull policy here to set, so a node may keep an old build; "+
				"set the pull policy to Always in the chart's values, or pin the image")
	}
}
