package locate

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
)

// SecretList is a list of pull secrets, which the manifest may still lack.
type SecretList struct {
	Node *yamledit.Node
	// holdsNames is set where an item is a name, and not a map with one.
	holdsNames bool
	isOfPod    bool
}

// Names returns the secrets in the list.
func (l SecretList) Names() []string { return manifest.SecretNames(l.Node) }

// Account names the ServiceAccount that the pods run as, or is empty if only their operator knows.
func (l SecretList) Account() string {
	for outer := l.Node.Parent(); outer != nil; outer = outer.Parent() {
		for _, key := range []string{"serviceAccountName", "serviceAccount"} {
			if name := outer.TextOf(key); name != "" {
				return name
			}
		}
	}
	if l.isOfPod {
		return "default"
	}
	return ""
}

// Add records one more secret.
func (l SecretList) Add(r *object.Context, name string, cause policy.Origin) {
	item := yamledit.String(name)
	if !l.holdsNames && !l.Node.Item(0).IsScalar() {
		item = yamledit.Map(yamledit.Field{Key: "name", Value: item})
	}
	change := object.Change{At: object.At{Node: l.Node}, To: name, Causes: []policy.Origin{cause}}
	r.Edit(change, func(mark int) error { return l.Node.Append(item, mark) })
}

// operatorList is an operator's own list. It serves the images at or below holder.
type operatorList struct {
	SecretList
	holder string
	// rank is the place of its entry among the locations.
	rank int
}

// findPullSecrets gives each image field that the object itself pulls its lists.
func (f *finder) findPullSecrets(locations []*policy.Location) {
	lists := f.operatorLists(locations)
	for i := range f.fields {
		field := &f.fields[i]
		switch {
		case !field.isPulled:
		case field.Pod != nil:
			field.PullSecrets = []SecretList{
				{Node: field.Pod.spec.Get("imagePullSecrets"), isOfPod: f.IsKubernetesOwn()},
			}
		default:
			field.PullSecrets = listsServing(field.Node, lists)
		}
	}
}

func (f *finder) operatorLists(locations []*policy.Location) (lists []operatorList) {
	for rank, l := range locations {
		path, holdsNames := l.PullSecrets, l.PullSecrets.IsZero()
		if holdsNames {
			path = l.PullSecretNames
		}
		if path.IsZero() || !f.Selects(&l.Scope, "") {
			continue
		}
		for _, holder := range path.Trunk().Find(f.Node) {
			if holder.IsMap() {
				list := SecretList{Node: path.Branch(path.Trunk(), holder), holdsNames: holdsNames}
				lists = append(lists, operatorList{list, holder.PathFrom(nil), rank})
			}
		}
	}
	return lists
}

// listsServing returns the nearest list around an image that has secrets, since it hides
// those further out; else that of the first entry. An image that no list is around may be pulled with any.
func listsServing(image *yamledit.Node, lists []operatorList) []SecretList {
	var around []operatorList
	for outer := image.Parent(); outer != nil; outer = outer.Parent() {
		path := outer.PathFrom(nil)
		for _, list := range lists {
			if list.holder == path {
				around = append(around, list)
			}
		}
	}
	if around == nil {
		all := make([]SecretList, len(lists))
		for i, list := range lists {
			all[i] = list.SecretList
		}
		return all
	}
	chosen := slices.MinFunc(around, func(a, b operatorList) int { return a.rank - b.rank })
	if i := slices.IndexFunc(around, func(list operatorList) bool { return list.Names() != nil }); i >= 0 {
		chosen = around[i]
	}
	return []SecretList{chosen.SecretList}
}
