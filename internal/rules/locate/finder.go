package locate

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/object"
)

// finder collects the image fields of one object.
type finder struct {
	*object.Context
	fields     []ImageField
	containers []container
	// containerAt indexes containers by path, once all are found.
	containerAt map[string]container
	// variables indexes the variables of each container that a group has looked in.
	variables map[*yamledit.Node]map[string]*yamledit.Node
	// placeholders start the parameters that this kind expands.
	placeholders []string
	// taken holds, by path, the fields that belong to an image field already.
	taken map[string]takenBytes
	// own lists the policy's locations for this kind.
	own []*policy.Location
	// partValues is shared by the object's groups.
	partValues map[string]string
	// parameters holds, by name, the form of each parameter that an image is made from.
	parameters map[string]guess.Form
	// root is the block around all the values that the search reads.
	root guess.Block
	// wantsSuspects keeps the guesses that discover does not cover.
	wantsSuspects bool
	// onlyPodSpec is the common case, in which nothing can be found twice.
	onlyPodSpec bool
}

// Find returns the images of an object. With
// suspects it also returns what looks like an image outside any location.
func Find(r *object.Context, suspects bool) []ImageField {
	f := finder{Context: r, taken: map[string]takenBytes{}, wantsSuspects: suspects}
	f.findAll()
	return f.fields
}

func (f *finder) findAll() {
	r := f.Context
	builtIn, own := BuiltIn(r.Group, r.Kind), ownLocations(r)
	searches := f.wantsSuspects || !r.Policy.DiscoversNothing()
	f.own = own
	f.onlyPodSpec = len(builtIn) == 1 && r.IsBuiltIn() && own == nil && !searches
	all := slices.Concat(builtIn, own)
	for _, l := range all {
		if l.Placeholder != "" {
			f.placeholders = append(f.placeholders, l.Placeholder)
		}
	}
	for _, l := range all {
		f.findContainers(l)
	}
	// A field belongs to the first location that finds it. A policy's own group says the
	// most about its fields, and its other entries the least.
	for _, l := range own {
		if l.PathParts() > 1 {
			f.findInFields(l)
		}
	}
	for _, l := range all {
		f.findInFields(l)
		f.findInContainers(l, f.containers)
	}
	for _, l := range own {
		f.findInText(l)
	}
	for _, l := range all {
		f.findVersionFields(l)
	}
	if own != nil && len(r.Policy.Images) > 0 {
		known := map[string]neighbours{}
		for i := range f.fields {
			if f.fields[i].isOfPolicy {
				f.findUnnamedParts(&f.fields[i], known)
			}
		}
	}
	if searches {
		f.search()
	}
	if r.Policy.AddsPullSecrets() {
		f.findPullSecrets(all)
	}
}

// Containers returns the containers of an object. It records nothing.
func Containers(subject manifest.SelectorTarget, p *policy.Policy) manifest.Containers {
	r := object.Unlogged(subject, p)
	f := finder{Context: r, taken: map[string]takenBytes{}}
	for _, l := range slices.Concat(BuiltIn(r.Group, r.Kind), ownLocations(r)) {
		f.findContainers(l)
	}
	var containers manifest.Containers
	for _, c := range f.containers {
		containers.Add(c.node, c.name)
	}
	return containers
}

func ownLocations(r *object.Context) (own []*policy.Location) {
	for i := range r.Policy.Locations {
		if l := &r.Policy.Locations[i]; l.Select.MatchesType(r.Group, r.Kind) {
			own = append(own, l)
		}
	}
	return own
}

func (f *finder) add(field ImageField) {
	if f.holdsParameter(field.Reference) {
		field.ManagedBy = ManagedByParameter
	}
	if strings.Contains(field.Reference, manifest.Placeholder) {
		field.ManagedBy = ManagedByCluster
	}
	if field.PullPolicy != nil &&
		(f.holdsParameter(field.PullPolicy.Written()) || field.Suspicion != nil && field.hasForeignPullPolicy()) {
		field.PullPolicy = nil
	}
	f.fields = append(f.fields, field)
}

func (f *finder) holdsParameter(text string) bool {
	return strings.Contains(text, manifest.Placeholder) ||
		slices.ContainsFunc(f.placeholders, func(start string) bool { return strings.Contains(text, start) })
}

// hasForeignPullPolicy reports one beside a guess that is a parameter, or in another program's words.
// In a container, any other word is a misspelling.
func (s *ImageField) hasForeignPullPolicy() bool {
	written := s.PullPolicy.Written()
	isOwnWord := slices.Contains([]string{"", policy.Always, policy.IfNotPresent, policy.Never}, written)
	return guess.HasPlaceholder(written) || !isOwnWord && !s.IsOwn
}

// addWhole adds an image field for the one reference that a field holds.
func (f *finder) addWhole(field ImageField, slot Slot) {
	if f.take(slot.Node) {
		f.addSlot(field, slot)
	}
}

func (f *finder) addSlot(field ImageField, slot Slot) {
	field.Node, field.whole, field.Reference, field.Fault = slot.Node, slot, slot.Written(), shapeFault(slot.Node)
	f.add(field)
}

func shapeFault(n *yamledit.Node) string {
	switch {
	case n.IsNull(), n.IsString():
		return ""
	case n.IsScalar():
		return "is not a string; put the value in quotes"
	}
	return "is a map or a list, not a reference; the chart probably renders a whole block of values here"
}

// fieldAt starts an image field for a field, inside its container if it has one.
func (f *finder) fieldAt(n *yamledit.Node) ImageField {
	for ; n != nil; n = n.Parent() {
		if c, ok := f.containersByPath()[n.PathFrom(nil)]; ok {
			return c.field()
		}
	}
	return ImageField{}
}

// containersByPath may be called once the locations have found their containers.
func (f *finder) containersByPath() map[string]container {
	if f.containerAt == nil {
		f.containerAt = map[string]container{}
		for _, c := range f.containers {
			f.containerAt[c.node.PathFrom(nil)] = c
		}
	}
	return f.containerAt
}

func (f *finder) findInFields(l *policy.Location) {
	if l.PathParts() == 0 {
		return
	}
	for _, base := range l.Trunk.Find(f.Node) {
		var slots policy.Parts[*Slot]
		var first *yamledit.Node
		for part, path := range l.Path {
			if !path.IsZero() {
				slots[part] = &Slot{Node: path.Branch(l.Trunk, base)}
				if first == nil && slots[part].IsPresent() {
					first = slots[part].Node
				}
			}
		}
		if first == nil {
			continue
		}
		if field := f.fieldAt(first); f.Selects(&l.Scope, field.Container) {
			field.isPulled = field.Pod == nil
			f.addGroup(field, slots, l)
		}
	}
}

func (f *finder) findInText(l *policy.Location) {
	if l.Text.IsZero() {
		return
	}
	for _, n := range l.Text.Find(f.Node) {
		if field := f.fieldAt(n); f.Selects(&l.Scope, field.Container) {
			f.addText(field, n, nameOf(n), l.Holds)
		}
	}
}

// nameOf is what a string is called: its key, or for a variable's value the variable.
func nameOf(n *yamledit.Node) string {
	if n.Key() == "value" {
		return n.Parent().TextOf(variableNameKey)
	}
	return n.Key()
}

// addText adds an image field for each sure reference inside the string n, which is called name,
// and for each other one whose repository is among those that the string is known to hold.
func (f *finder) addText(field ImageField, n *yamledit.Node, name string, holds []string) {
	if !n.IsString() {
		return
	}
	text := n.Text()
	v := value{node: n, name: name}
	all := guess.InText(text, name)
	if holds != nil {
		all = append(all, guess.Found{Range: guess.Range{End: len(text)}, IsPossible: true})
	}
	for _, found := range all {
		written := text[found.Start:found.End]
		isSure := (found.Form == guess.Whole || found.IsJoined) && !found.IsLoose && !found.IsPossible
		isHeld := slices.Contains(holds, written) || slices.Contains(holds, imageref.Parse(written).Repository)
		if !f.addInPieces(field, found, v.holder) && (isSure || isHeld) && f.isFree(n, found.Range) &&
			f.isFree(n, found.Rest) {
			f.add(f.takeHead(field, v, v, found))
		}
	}
}
