package locate

import (
	"cmp"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/object"
)

// searchSecret adds each image in a Secret's values as one that is only possible,
// since nothing there may be changed or shown.
func (f *finder) searchSecret() {
	if !f.wantsSuspects {
		return
	}
	var children []*yamledit.Node
	block := &guess.Block{}
	for _, value := range f.SecretValues() {
		if !f.isTaken(value.Field) {
			children = append(children, value.Field)
			block.Settings = append(block.Settings, guess.Setting{Name: value.Field.Key(), Value: value.Text})
		}
	}
	add := func(setting int, found guess.Found, rest string) {
		field := ImageField{
			At: object.At{Node: children[setting]}, Form: found.Form, Tag: found.Tag, Digest: found.Digest,
		}
		field.Reference = cmp.Or(found.Unescaped, block.Settings[setting].Value[found.Start:found.End])
		if found.Rest.End > 0 {
			field.Reference += "/" + rest[found.Rest.Start:found.Rest.End]
		}
		field.Suspicion = &Suspicion{IsPossible: true, found: found}
		f.fields = append(f.fields, field)
	}
	for _, image := range block.Images() {
		add(image.Head, block.Found(image), block.Text(image.Rest))
	}
	for i, setting := range block.Settings {
		for _, found := range block.InSetting(i) {
			add(i, found, setting.Value)
		}
	}
}
