package images

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// RollAnnotation is the pod-template annotation that rollOnChange writes.
const RollAnnotation = "pinfloat.dev/digests"

// Write records the edits that carry out the decisions.
func (p *Plan) Write() {
	var written []*image
	for i := range p.images {
		d := &p.images[i]
		if d.Result == "" {
			continue
		}
		before := p.Attempts
		err := d.Field.Write(p.Context, imageref.Parse(d.Result), d.causes())
		if d.edited.reference = err != nil || p.Attempts > before; err != nil {
			p.reportWritten(report.ImageRule, d, "should be "+d.Result+", but "+err.Error())
			continue
		}
		written = append(written, d)
		p.writeVersion(d)
		p.checkUnnamedParts(d)
		p.checkPartial(d)
		p.recordRename(d)
	}
	for _, sharing := range p.byPullPolicy() {
		p.writePullPolicy(sharing)
	}
	p.writeRollAnnotations()
	if p.Policy.AddsPullSecrets() {
		p.writePullSecrets()
	}
	if !p.HasRefusedEdit {
		p.readBack(written)
	}
	p.Edits = len(p.Log.Changes)
}

// readBack checks that each edited field now reads as the image that was decided.
func (p *Plan) readBack(written []*image) {
	var reader locate.Rereader
	for _, d := range written {
		got := reader.Reference(d.Field)
		if got == d.Result || isSameImage(imageref.Parse(d.Result), imageref.Parse(got)) {
			continue
		}
		shown, ok := imageref.Show(got)
		if !ok {
			shown = "something else"
		}
		p.reportWritten(report.ImageRule, d, "should be "+d.Result+", but once written it would read as "+shown+
			"; check that its location names each part, and that nothing else writes to them")
	}
}

// isSameImage allows what writing in parts needs: a name spelt in full, and latest before a digest.
func isSameImage(decided, got imageref.Ref) bool {
	sameTag := plainTag(decided) == plainTag(got)
	return sameTag && decided.Name() == got.Name() && decided.Digest == got.Digest
}

func canRoll(field *locate.ImageField) bool {
	return field.Pod != nil && field.Pod.Template != nil && field.Pod.Runs != policy.RunsOnce
}

func rollAnnotation(pod *locate.Pod) *yamledit.Node {
	return pod.Template.Get("metadata", "annotations", RollAnnotation)
}

// rollEntries returns those that an earlier pass wrote for the field's pod.
func rollEntries(field *locate.ImageField) []string {
	if !canRoll(field) {
		return nil
	}
	return strings.Split(rollAnnotation(field.Pod).Text(), ",")
}

func (p *Plan) writeRollAnnotations() {
	pods := grouping.By(p.images, func(d *image) (*locate.Pod, bool) { return d.Field.Pod, d.rolls() })
	for _, inPod := range pods {
		var entries []string
		var causes []policy.Origin
		for _, d := range inPod {
			entries = append(entries, d.rollEntry())
			d.edited.rollAnnotation = d.lacksRollEntry()
			if !slices.Contains(causes, d.Rule.Origin) {
				causes = append(causes, d.Rule.Origins()...)
			}
		}
		slices.Sort(entries)
		value := strings.Join(slices.Compact(entries), ",")
		annotation := rollAnnotation(inPod[0].Field.Pod)
		if annotation.Text() == value {
			continue
		}
		from := func() string { return shownEntries(annotation.Text()) }
		change := object.Change{At: object.At{Node: annotation}, From: from, To: value, Causes: causes}
		p.Edit(change, func(mark int) error { return annotation.Set(yamledit.String(value), "", mark) })
	}
}

func shownEntries(annotation string) string {
	for entry := range strings.SplitSeq(annotation, ",") {
		if annotation != "" && !imageref.IsDigest(imageref.Parse(entry).Digest) {
			return object.Withheld
		}
	}
	return annotation
}
