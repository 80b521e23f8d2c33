package locate

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// addOverrides adds the images that Argo CD has kustomize set, each written as name:tag or name=image.
// kustomize matches by the name on the left, so that must stay.
func (f *finder) addOverrides(s scope, list *yamledit.Node) {
	for _, item := range list.Items() {
		text := item.Text()
		start := strings.IndexByte(text, '=') + 1
		ref := imageref.Parse(text[start:])
		if !item.IsString() || !f.take(item) || !imageref.IsValid(ref.String()) {
			continue
		}
		field := s.field
		field.Suspicion = &Suspicion{Discovery: policy.InCustomResources}
		if ref.Tag+ref.Digest == "" {
			field.Form = guess.Repository
			field.Suspicion.Discovery = policy.Repositories
		}
		if start == 0 {
			field.matchedName = ref.Repository
		}
		f.addSlot(field, Slot{Node: item, start: start, end: len(text)})
	}
}

// addReplacedName adds the repository of an entry of kustomize's images that has no
// newName, so that a mirror can give it one.
func (f *finder) addReplacedName(s scope, entry *yamledit.Node) {
	if entry.TextOf("name") == "" || entry.TextOf("newName") != "" {
		return
	}
	name := entry.Get("name")
	// A name without a host is most often a placeholder.
	if !guess.IsReplacedName(name) || !imageref.HasHost(name.Text()) || !imageref.IsRepository(name.Text()) ||
		!f.take(name) {
		return
	}
	field := s.field
	field.Node = name
	field.Form = guess.Repository
	field.Reference = name.Text()
	field.Tag, field.Digest = entry.TextOf("newTag"), entry.TextOf("digest")
	field.whole = Slot{Node: entry.Get("newName"), after: "name", fallback: name.Text()}
	field.Suspicion = &Suspicion{Discovery: policy.Repositories}
	f.add(field)
}
