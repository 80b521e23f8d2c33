package overlay

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/gitops/flux"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// addRelease gives a HelmRelease of this part the patches for its chart, and ties them to the chart's version.
func (p *part) addRelease(release *part) {
	one := p.releaseAt(release.ID)
	if one == nil {
		if release.own != nil {
			p.refuseWhole(release, "is in a place that Flux never patches, so its chart cannot get the policy's edits")
		}
		return
	}
	p.testChart(one, release.Flux.HelmRelease)
	if release.own == nil {
		return
	}
	one.addPostRenderer(release.Flux.HelmRelease, release.own)
	p.noteHooks(one, release)
	p.noteVariables(one, release)
}

// releaseAt returns nil for a HelmRelease that no patch reaches.
func (p *part) releaseAt(id checks.ReleaseID) *patched {
	for _, one := range p.objects {
		if one.before != nil && one.before.Name == id.Name && checks.IDOf(id.File, one.before) == id {
			return one
		}
	}
	return nil
}

func (p *patched) addPostRenderer(release *flux.HelmRelease, patches postRenderer) {
	for _, setting := range release.HookSettings(p.Object) {
		p.test(setting)
	}
	p.postRenderer = patches
	p.append(p.Node.Get("spec", "postRenderers"), patches)
}

func (p *part) testChart(one *patched, release *flux.HelmRelease) {
	holders := []*patched{one}
	for _, other := range p.objects {
		if release.IsChartRef(one.Object, other.Object) {
			holders = append(holders, other)
		}
	}
	if len(holders) == 1 && release.ChartRef() != "" {
		p.report(report.ReleaseUncertain, one.Object, "its chart's version is in %s, which the overlay does not wrap "+
			"and cannot test; move that object into the folder", release.ChartRef())
	}
	for _, holder := range holders {
		for _, field := range flux.ChartFields(holder.Object) {
			holder.test(field)
		}
	}
}

func (p *part) noteHooks(one *patched, release *part) {
	isEditedHook := func(object *patched) bool { return object.edits != nil && object.IsHelmHook() }
	if release.Flux.MayLeaveHooks() && slices.ContainsFunc(release.objects, isEditedHook) {
		p.report(report.ReleaseUncertain, one.Object,
			"the overlay patches its hooks, which helm-controller skips in silence before 1.6, and under the gate "+
				"UseHelm3Defaults; state postRenderStrategy: combined to rule that out")
	}
}

// noteVariables reports a value that postBuild would fill in, where a patch tests it as it is written.
func (p *part) noteVariables(one *patched, release *part) {
	text := patchesText(release.own)
	for _, variable := range regexp.MustCompile(`\$\$|\$\{\w+.?`).FindAllString(fmt.Sprint(release.Flux.Values), -1) {
		if strings.Contains(text, escape(variable)) {
			p.report(report.ReleaseUncertain, one.Object,
				"its values hold a variable that ends up in what a patch tests; "+
					"if Flux's postBuild fills that in, the release stops, so write the value out")
			return
		}
	}
}
