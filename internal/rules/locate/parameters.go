package locate

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// leadingParameter matches Tekton's and Argo's ways to start a value with a parameter.
var leadingParameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\$\((?:inputs\.)?params(?:\.|\[["'])|\{\{ *(?:inputs|workflow)\.parameters\.)` +
		`([\w.-]+)(?:["']\])?(?:\)| *\}\})`)
})

// searchPlaceholders finds what is fixed in each located image that something else completes.
func (f *finder) searchPlaceholders() {
	for _, field := range f.fields {
		if field.ManagedBy == ManagedByParameter || field.ManagedBy == ManagedByVariable ||
			field.ManagedBy == ManagedByValueFrom || field.ManagedBy == ManagedByCluster {
			f.addFixedStart(field)
			f.noteParameter(field.Reference, guess.Whole)
		}
	}
	if f.parameters != nil {
		f.followParameters()
	}
}

// addFixedStart adds the repository of golang:$(params.version), or the prefix of ghcr.io/acme/$(NAME).
func (f *finder) addFixedStart(left ImageField) {
	slot := left.whole
	fixed := left.Reference
	for _, start := range append([]string{"$(", manifest.Placeholder}, f.placeholders...) {
		fixed, _, _ = strings.Cut(fixed, start)
	}
	if left.group != nil {
		parts := left.group.nameParts()
		if len(parts) == 0 || left.group.slots[parts[0]] == nil || !left.group.hasName() {
			return
		}
		slot = *left.group.slots[parts[0]]
	}
	// The tag comes from valueFrom, so only the repository is fixed.
	if fixed == left.Reference && imageref.Parse(fixed).Repository == fixed {
		fixed += ":"
	}
	length, form := guess.Head(fixed)
	written := min(length, len(slot.Written()))
	if written == 0 {
		return
	}
	field := ImageField{
		At: left.At, Pod: left.Pod, Form: form, Reference: fixed[:length], rest: fixed[written:length],
		isPulled: left.isPulled,
	}
	field.Node = slot.Node
	field.whole = Slot{Node: slot.Node, start: slot.start, end: slot.start + written}
	field.Suspicion = &Suspicion{Discovery: policy.Repositories}
	f.add(field)
}

// noteParameter records the parameter that text starts with. form is that of all of text.
func (f *finder) noteParameter(text string, form guess.Form) (isNew bool) {
	match := leadingParameter().FindStringSubmatch(text)
	if match == nil {
		return false
	}
	name, rest := match[1], text[len(match[0]):]
	switch _, isKnown := f.parameters[name]; {
	case isKnown:
		return false
	case strings.HasPrefix(rest, "/"):
		form = guess.Prefix
	case rest != "":
		form = guess.Repository
	}
	if f.parameters == nil {
		f.parameters = map[string]guess.Form{}
	}
	f.parameters[name] = form
	return true
}

// followParameters adds those that hand their value to one that an image is made from.
func (f *finder) followParameters() {
	handedOn := f.Node.Scalars(leadingParameter().MatchString)
	handedOn = slices.DeleteFunc(handedOn,
		func(n *yamledit.Node) bool { return n.Key() != "value" && n.Key() != "default" })
	for isGrowing := true; isGrowing; {
		isGrowing = false
		for _, n := range handedOn {
			form, isWanted := f.parameters[n.Parent().TextOf("name")]
			if isWanted && f.noteParameter(n.Text(), form) {
				isGrowing = true
			}
		}
	}
}

// searchParameter takes only a parameter that an image is made from, or that a
// build starts from. Any other, such as IMAGE, more often names what is pushed.
func (f *finder) searchParameter(parameter *yamledit.Node) {
	name := parameter.TextOf("name")
	form, isNamed := f.parameters[name]
	for _, key := range []string{"default", "value"} {
		v := value{node: parameter.Get(key), name: name}
		s := scope{kind: policy.InCustomResources}
		sample := v.text()
		if form == guess.Prefix {
			sample += "/a"
		}
		switch {
		case !v.node.IsString():
		case isNamed && imageref.IsValid(sample) && (form != guess.Prefix || imageref.HasHost(sample)):
			f.addFound(s, v, guess.Found{Range: guess.Range{End: len(v.text())}, Form: form})
		case isNamed || guess.IsBuildInput(name):
			f.searchValues(s, "", []value{v})
		}
	}
}
