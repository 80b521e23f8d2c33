package images

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/mirror"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// pull is an image, and a list of secrets that it is pulled with.
type pull struct {
	image *image
	list  locate.SecretList
	// mirrors are those with a pullSecret that may serve the image. Any one's will do.
	mirrors []*mirror.Mirror
}

// writePullSecrets adds each mirror's secret to the lists that its images are pulled with.
func (p *Plan) writePullSecrets() {
	var pulls []pull
	isReported := false
	for i := range p.images {
		d := &p.images[i]
		if d.Result == "" {
			continue
		}
		serving := p.mirrorsWithSecrets(&d.Decision)
		for _, list := range d.Field.PullSecrets {
			pulls = append(pulls, pull{d, list, serving})
		}
		if serving != nil && lacksSecretList(d.Field) && !isReported {
			isReported = true
			p.Report(report.PullSecret, d.Field.At,
				"the image at %s comes from the mirror at %s, and this object has no known field for the secrets of "+
					"the pods that pull it; "+
					"add a pullSecrets location, or give %s to their ServiceAccount and exempt it from %s",
				p.Path(d.Field.Node), serving[0].Origin, serving[0].PullSecret, report.PullSecret)
		}
	}
	for _, sharing := range grouping.By(pulls,
		func(each *pull) (string, bool) { return each.list.Node.PathFrom(nil), true }) {
		p.fillList(sharing)
	}
}

// lacksSecretList reports an image whose pods cannot be given a pull secret.
func lacksSecretList(field *locate.ImageField) bool {
	return len(field.PullSecrets) == 0 && !field.IsInRenderedRelease
}

func (p *Plan) mirrorsWithSecrets(d *Decision) (serving []*mirror.Mirror) {
	if r := d.Route(); r.Moves() && r.Mirror.PullSecret != "" {
		return []*mirror.Mirror{r.Mirror}
	}
	// An image that is mirrored already may have come through any mirror that leads there.
	for _, r := range p.mirrors.Routes(asRepository(d.Field, d.Result).Name()) {
		if r.IsAlreadyMirrored && r.Mirror.PullSecret != "" {
			serving = append(serving, r.Mirror)
		}
	}
	return serving
}

// fillList takes the pulls of one list.
func (p *Plan) fillList(pulls []*pull) {
	list := pulls[0].list
	names := list.Names()
	add := func(name string, cause policy.Origin) {
		if !slices.Contains(names, name) {
			names = append(names, name)
			list.Add(p.Context, name, cause)
			p.addsSecret = true
		}
	}
	for _, each := range pulls {
		if each.mirrors == nil || hasSecretOf(each.mirrors, names) {
			continue
		}
		first := each.mirrors[0]
		if names == nil {
			for _, name := range p.inheritedSecrets(list, pulls) {
				add(name, first.Origin)
			}
		}
		// A pod that has the secret from its ServiceAccount pulls just as well without the list.
		if !hasSecretOf(each.mirrors, names) {
			each.image.edited.secretOf = first
		}
		add(first.PullSecret, first.Origin)
	}
}

func hasSecretOf(mirrors []*mirror.Mirror, names []string) bool {
	return slices.ContainsFunc(mirrors, func(m *mirror.Mirror) bool { return slices.Contains(names, m.PullSecret) })
}

// inheritedSecrets returns those of the ServiceAccount, which a pod loses once it has a list of its own.
func (p *Plan) inheritedSecrets(list locate.SecretList, pulls []*pull) []string {
	account, isKnown := p.Accounts.Find(list.Account(), p.Namespace)
	if account.IsHook && p.LeavesHooks {
		account, isKnown = manifest.Account{}, false
	}
	needsOthers := slices.ContainsFunc(pulls, func(each *pull) bool { return each.mirrors == nil })
	if !isKnown && needsOthers {
		p.Report(report.PullSecret, object.At{Node: list.Node},
			"the new %s replaces the secrets of the pod's ServiceAccount, which is not in the input, "+
				"and the pod also pulls from elsewhere; "+
				"if it needs one of those secrets, list that in the chart's values", p.Path(list.Node))
	}
	return account.PullSecrets
}
