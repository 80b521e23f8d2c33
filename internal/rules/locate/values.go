package locate

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// value is a string that may hold images, with what it is called. Its text starts at start.
type value struct {
	node  *yamledit.Node
	name  string
	start int
}

func (v value) text() string { return v.node.Text()[v.start:] }

// scope is where some values stand together.
type scope struct {
	// site has the container around them, if any.
	site Site
	// kind is the value of discover that covers a whole reference here.
	kind   policy.Discovery
	parent string
	// isMap is set for the fields of a map in a custom resource.
	isMap bool
}

func fieldValues(fields []*yamledit.Node) []value {
	var values []value
	for _, field := range fields {
		if field.IsScalar() {
			values = append(values, value{node: field, name: field.Key()})
		}
	}
	return values
}

func variableValues(variables []*yamledit.Node) []value {
	values := make([]value, len(variables))
	for i, variable := range variables {
		values[i] = value{node: variable.Get("value"), name: variable.TextOf(variableNameKey)}
	}
	return values
}

func argumentValues(arguments []argument) []value {
	values := make([]value, len(arguments))
	for i, arg := range arguments {
		values[i] = value{arg.node, arg.flag, arg.valueStart}
	}
	return values
}

// searchValues finds the images in some values. What says more about an image
// goes first, since the first to find a field has it.
func (f *finder) searchValues(s scope, values []value) {
	block := guess.Block{Parent: s.parent, Settings: make([]guess.Setting, len(values))}
	for i, v := range values {
		block.Settings[i] = guess.Setting{Name: v.name, Value: v.text(), Start: v.start}
	}
	named := f.readBlock(s, block, func(i int) value { return values[i] })
	named.addPartial()
	for _, v := range values {
		if v.node.IsString() {
			f.searchText(s, v)
		}
	}
	named.addWhole()
	if s.kind == policy.InEnv {
		f.searchDigests(s, block, values)
	}
}

// searchText finds the images inside one string.
func (f *finder) searchText(s scope, v value) {
	text := v.node.Text()
	// Nearly all values end here.
	if !strings.ContainsAny(text, ":/") {
		return
	}
	var embedded []namedImages
	for _, block := range guess.Blocks(text) {
		inText := s
		inText.isMap = false
		named := f.readBlock(inText, block, func(int) value { return v })
		named.addPartial()
		embedded = append(embedded, named)
	}
	for _, found := range guess.InText(text, v.name) {
		if !guess.IsNeverPulled(v.name) && !guess.FollowsUnpulledName(text[:found.Start]) {
			f.addRange(s, v, found)
		}
	}
	for _, named := range embedded {
		named.addWhole()
	}
}

func (f *finder) addRange(s scope, v value, found guess.Range) {
	if !f.claimRange(v.node, found) {
		return
	}
	site := s.site
	site.Form = found.Form
	site.Suspicion = &Suspicion{Discovery: s.kind}
	isAllOfValue := found.Start == v.start && found.End == len(v.node.Text())
	switch {
	case found.Form != guess.Whole:
		site.Suspicion.Discovery = policy.Repositories
	case found.IsLoose && s.kind != policy.InCustomResources:
		site.Suspicion.Discovery = policy.Everywhere
	}
	if found.Form == guess.Whole {
		site.Suspicion.Location = f.valueEntry(s, v, isAllOfValue, found.IsLoose)
	}
	if s.isMap && isAllOfValue && found.Form == guess.Whole {
		site.PullPolicy = pullPolicyBeside(v.node)
	}
	f.addSlot(site, Slot{Node: v.node, start: found.Start, end: found.End})
}

// pullPolicyBeside is only ever one that the manifest has: the kind's schema may refuse a new key.
func pullPolicyBeside(image *yamledit.Node) *Slot {
	if image.Key() != "image" && image.Parent().Key() != "image" {
		return nil
	}
	for _, key := range []string{"imagePullPolicy", "pullPolicy"} {
		if field := image.Parent().Get(key); field.IsString() {
			return &Slot{Node: field}
		}
	}
	return nil
}

// searchDigests lists each variable that holds a digest and belongs to no site. No value of discover can reach it.
func (f *finder) searchDigests(s scope, block guess.Block, values []value) {
	for _, digest := range block.Digests() {
		v := values[digest.Digest]
		if !f.claim(v.node) {
			continue
		}
		site := s.site
		site.Node, site.Form, site.Reference = v.node, guess.Digest, v.text()
		site.Digest = v.text()
		names := policy.Parts[string]{policy.DigestPart: v.name}
		if digest.Head != guess.None {
			image := values[digest.Head]
			names[policy.ImagePart] = image.name
			site.Reference = imageref.Parse(image.text()).WithDigest(site.Digest).String()
		}
		site.Suspicion = &Suspicion{Location: f.variablesEntry(site, names)}
		f.add(site)
	}
}
