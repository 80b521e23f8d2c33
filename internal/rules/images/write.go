package images

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/review"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// RollAnnotation is the pod-template annotation that rollOnChange writes.
const RollAnnotation = "pinfloat.dev/digests"

// write records the edits that carry out the decisions.
func (p *Plan) write(decisions []decision) {
	var written []*decision
	for i := range decisions {
		d := &decisions[i]
		if d.result == "" {
			continue
		}
		if err := d.site.Write(p.Review, imageref.Parse(d.result), d.causes()); err != nil {
			p.reportWritten(report.ImageRule, d.site, "should be "+d.result+", but "+err.Error())
			continue
		}
		written = append(written, d)
	}
	p.settlePullPolicies(decisions)
	p.writeRollAnnotations(decisions)
	if p.Policy.AddsPullSecrets() {
		p.writePullSecrets(decisions)
	}
	if !p.HasRefusedEdit {
		p.readBack(written)
	}
}

// readBack holds the edits to the decisions, as the verify step holds the bytes to the edits.
func (p *Plan) readBack(written []*decision) {
	var reader locate.Rereader
	for _, d := range written {
		got := reader.Reference(d.site)
		if got == d.result || isSameImage(imageref.Parse(d.result), imageref.Parse(got)) {
			continue
		}
		shown, ok := imageref.Show(got)
		if !ok {
			shown = "something else"
		}
		p.reportWritten(report.ImageRule, d.site, "should be "+d.result+", but once written it would read as "+shown+
			"; check that its location names each part, and that nothing else writes to them")
	}
}

// isSameImage allows what writing in parts needs: a name spelt in full, and latest before a digest.
func isSameImage(decided, got imageref.Ref) bool {
	sameTag := decided.WithDigest("").EffectiveTag() == got.WithDigest("").EffectiveTag()
	return sameTag && decided.Name() == got.Name() && decided.Digest == got.Digest
}

func canRoll(site *locate.Site) bool {
	return site.Pod != nil && site.Pod.Template != nil && site.Pod.Runs != policy.RunsOnce
}

func rollAnnotation(pod *locate.Pod) *yamledit.Node {
	return pod.Template.Get("metadata", "annotations", RollAnnotation)
}

func (p *Plan) writeRollAnnotations(decisions []decision) {
	pods := grouping.By(decisions, func(d *decision) (*locate.Pod, bool) { return d.site.Pod, d.rolls() })
	for _, inPod := range pods {
		var entries []string
		var causes []policy.Origin
		for _, d := range inPod {
			entries = append(entries, d.resolved.Image()+"@"+d.resolved.Digest)
			if !slices.Contains(causes, d.rule.Origin) {
				causes = append(causes, d.rule.Origins()...)
			}
		}
		slices.Sort(entries)
		value := strings.Join(slices.Compact(entries), ",")
		annotation := rollAnnotation(inPod[0].site.Pod)
		if annotation.Text() == value {
			continue
		}
		from := func() string { return shownEntries(annotation.Text()) }
		change := review.Change{At: review.At{Node: annotation}, From: from, To: value, Causes: causes}
		p.Edit(change, func(mark int) error { return annotation.Set(yamledit.String(value), "", mark) })
	}
}

func shownEntries(annotation string) string {
	for entry := range strings.SplitSeq(annotation, ",") {
		if annotation != "" && !imageref.IsDigest(imageref.Parse(entry).Digest) {
			return review.Withheld
		}
	}
	return annotation
}
