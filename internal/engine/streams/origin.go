package streams

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Provenance says where a stream comes from. It is empty for one that the user has named.
type Provenance struct {
	// Release is the full name of the release that deploys the stream.
	Release string
	// Origin is the place in the checkout that leads to the stream. It is empty for a file of the checkout.
	Origin report.Origin
	// Built is nil unless kustomize has built the stream.
	Built *Built
}

// File is one that a build has read.
type File struct {
	Path string
	Text []byte
}

// Built holds the files of the checkout that a stream was built from. It is safe for concurrent use.
// kustomize could mark each object with its file, but that makes a build several times slower.
type Built struct {
	Files []File

	mutex  sync.Mutex
	inputs []Input
	byKind map[string][]written
}

// written is an object as a file has it, before patches, prefixes and variables.
type written struct {
	*manifest.Object
	file string
}

// OriginOf returns the place in the checkout that leads to a field of an object, unless that is the stream itself.
func (p *Provenance) OriginOf(o *manifest.Object, field *yamledit.Node) report.Origin {
	if p.Built == nil {
		return p.Origin
	}
	return cmp.Or(p.Built.find(o, field), p.Origin)
}

// PlaceOf is OriginOf for a whole object, which may be in a file of the checkout.
func (in *Input) PlaceOf(o *manifest.Object) report.Origin {
	origin := in.OriginOf(o, o.Node)
	if origin.File == "" && IsFile(in.Name) {
		return report.Origin{File: in.Name, Line: o.Node.Line()}
	}
	return origin
}

func (b *Built) find(o *manifest.Object, field *yamledit.Node) report.Origin {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	var candidates []written
	for _, mayBe := range []func(name string) bool{
		func(name string) bool { return name == o.Name },
		func(name string) bool { return strings.Contains(o.Name, name) || strings.Contains(name, "${") },
	} {
		for _, one := range b.ofKind(o.Kind) {
			if mayBe(one.Name) {
				candidates = append(candidates, one)
			}
		}
		if candidates != nil {
			best := mostAlike(candidates, o, field)
			return report.Origin{File: best.file, Line: counterpart(best.Node, o.Node, field).Line()}
		}
	}
	return report.Origin{}
}

func (b *Built) ofKind(kind string) []written {
	if b.byKind == nil {
		b.byKind = map[string][]written{}
		for _, file := range b.Files {
			b.inputs = append(b.inputs, NewInput(file.Path, file.Text))
		}
	}
	if _, isKnown := b.byKind[kind]; !isKnown {
		b.byKind[kind] = nil
		for i := range b.inputs {
			for _, o := range b.inputs[i].OfKind("", kind) {
				if o.Name != "" {
					b.byKind[kind] = append(b.byKind[kind], written{o, b.inputs[i].Name})
				}
			}
		}
	}
	return b.byKind[kind]
}

// mostAlike prefers the object or the patch that states the field's value, and then the one that shares most values.
func mostAlike(candidates []written, o *manifest.Object, field *yamledit.Node) (best written) {
	if len(candidates) == 1 {
		return candidates[0]
	}
	values := map[string]bool{}
	o.Node.Walk(func(n *yamledit.Node) { values[n.Text()] = n.IsScalar() })
	highest := -1
	for _, one := range candidates {
		score := len(one.Node.Scalars(func(text string) bool { return values[text] }))
		if field.IsScalar() && counterpart(one.Node, o.Node, field).Text() == field.Text() {
			score += len(values)
		}
		if slices.Contains(strings.Split(filepath.ToSlash(one.file), "/"), o.Namespace) {
			score++
		}
		if score > highest {
			best, highest = one, score
		}
	}
	return best
}

// counterpart follows, in another object, the way from root to field.
func counterpart(other, root, field *yamledit.Node) *yamledit.Node {
	if field == root || field.Parent() == nil {
		return other
	}
	parent := counterpart(other, root, field.Parent())
	if field.Index() < 0 {
		return parent.Get(field.Key())
	}
	// A patch lists only the containers that it changes, and may put one first.
	for _, item := range parent.Items() {
		if name := item.TextOf("name"); name != "" && name == field.TextOf("name") {
			return item
		}
	}
	return parent.Item(field.Index())
}
