package locate

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/review"
)

// finder collects the sites of one object.
type finder struct {
	*review.Review
	sites      []Site
	containers []container
	// containerAt indexes containers by path, once all are found.
	containerAt map[string]container
	// variables indexes the variables of each container that a group has looked in.
	variables map[*yamledit.Node]map[string]*yamledit.Node
	// placeholders start the parameters that this kind expands.
	placeholders []string
	// claims holds, by path, the fields that belong to a site already.
	claims map[string]claim
	// own lists the policy's locations for this kind.
	own []*policy.Location
	// partValues is shared by the object's groups.
	partValues map[string]string
	// parameters holds, by name, the form of each parameter that an image is made from.
	parameters map[string]guess.Form
	// hasGeneralRegistry is set once the search has seen a setting such as global.imageRegistry.
	hasGeneralRegistry bool
	// wantsSuspects keeps the guesses that discover does not cover.
	wantsSuspects bool
	// onlyPodSpec is the common case, in which nothing can be found twice.
	onlyPodSpec bool
}

// Find returns the images of an object. With
// suspects it also returns what looks like an image outside any location.
func Find(r *review.Review, suspects bool) []Site {
	builtIn, own := BuiltIn(r.Group, r.Kind), ownLocations(r)
	searches := (suspects || r.Policy.Discover != nil) && !r.IsSecret()
	f := finder{Review: r, claims: map[string]claim{}, own: own, wantsSuspects: suspects}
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
	// The first location to find a field has it. A policy's own group says the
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
	if searches {
		f.search()
	}
	if r.Policy.AddsPullSecrets() {
		f.findPullSecrets(all)
	}
	return f.sites
}

// Containers returns the containers of an object. It records nothing.
func Containers(subject manifest.Subject, p *policy.Policy) manifest.Containers {
	r := &review.Review{Subject: subject, Policy: p, Log: &review.Log{}}
	f := finder{Review: r, claims: map[string]claim{}}
	for _, l := range slices.Concat(BuiltIn(r.Group, r.Kind), ownLocations(r)) {
		f.findContainers(l)
	}
	var containers manifest.Containers
	for _, c := range f.containers {
		containers.Add(c.node, c.name)
	}
	return containers
}

func ownLocations(r *review.Review) (own []*policy.Location) {
	for i := range r.Policy.Locations {
		if l := &r.Policy.Locations[i]; l.Select.MatchesType(r.Group, r.Kind) {
			own = append(own, l)
		}
	}
	return own
}

func (f *finder) add(site Site) {
	if slices.ContainsFunc(f.placeholders, func(start string) bool { return strings.Contains(site.Reference, start) }) {
		site.LeftTo = LeftToParameter
	}
	if site.PullPolicy != nil && slices.ContainsFunc(f.placeholders, func(start string) bool { return strings.Contains(site.PullPolicy.Written(), start) }) {
		site.PullPolicy = nil
	}
	f.sites = append(f.sites, site)
}

// addWhole adds a site for the one reference that a field holds.
func (f *finder) addWhole(site Site, slot Slot) {
	if f.claim(slot.Node) {
		f.addSlot(site, slot)
	}
}

func (f *finder) addSlot(site Site, slot Slot) {
	site.Node, site.whole, site.Reference, site.Fault = slot.Node, slot, slot.Written(), shapeFault(slot.Node)
	f.add(site)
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

// siteAt starts a site for a field, inside its container if it has one.
func (f *finder) siteAt(n *yamledit.Node) Site {
	for ; n != nil; n = n.Parent() {
		if c, ok := f.containersByPath()[n.PathFrom(nil)]; ok {
			return c.site()
		}
	}
	return Site{}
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
		if site := f.siteAt(first); f.Selects(&l.Scope, site.Container) {
			site.isPulled = site.Pod == nil
			f.addGroup(site, slots, l)
		}
	}
}

func (f *finder) findInText(l *policy.Location) {
	if l.Text.IsZero() {
		return
	}
	for _, n := range l.Text.Find(f.Node) {
		if site := f.siteAt(n); f.Selects(&l.Scope, site.Container) {
			f.addText(site, n, nameOf(n))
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

// addText adds a site for each reference inside the string n, which is called name.
func (f *finder) addText(site Site, n *yamledit.Node, name string) {
	if !n.IsString() {
		return
	}
	for _, found := range guess.InText(n.Text(), name) {
		if found.Form == guess.Whole && !found.IsLoose && f.claimRange(n, found) {
			f.addSlot(site, Slot{Node: n, start: found.Start, end: found.End})
		}
	}
}
