package manifest

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Path leads from an object to any number of its fields.
type Path struct {
	text  string
	steps []pathStep
}

type stepKind int

// Steps from stepKeys on can lead to several nodes.
const (
	stepKey stepKind = iota
	stepIndex
	stepKeys
	stepEveryKey
	stepEveryItem
	stepItemsWhere
	stepAnyDepth
)

type pathStep struct {
	kind stepKind
	// keys holds the key, the choice of keys, or a filter's key and value.
	keys  []string
	index int
}

func (p Path) String() string { return p.text }

// IsZero reports a path that was never given.
func (p Path) IsZero() bool { return p.steps == nil }

// Find returns the existing nodes that p leads to.
func (p Path) Find(from *yamledit.Node) []*yamledit.Node {
	found, _ := p.Follow(from)
	return found
}

// Follow also returns the nodes at which the path broke off: a key or index
// that is missing, a value of the wrong shape, a filter that matched no item.
func (p Path) Follow(from *yamledit.Node) (found, deadEnds []*yamledit.Node) {
	anyDepth := slices.IndexFunc(p.steps, func(s pathStep) bool { return s.kind == stepAnyDepth })
	if anyDepth < 0 {
		return followSteps([]*yamledit.Node{from}, p.steps)
	}
	starts, deadEnds := followSteps([]*yamledit.Node{from}, p.steps[:anyDepth])
	// What follows ** is a search, which need succeed only once. It ends at a
	// list, each of whose items must have the rest.
	search, rest := p.steps[anyDepth:], []pathStep(nil)
	if list := slices.IndexFunc(search, pathStep.entersList); list >= 0 {
		search, rest = search[:list+1], search[list+1:]
	}
	for _, start := range starts {
		hits, _ := followSteps([]*yamledit.Node{start}, search)
		if hits == nil {
			deadEnds = append(deadEnds, start)
		}
		ends, brokenOff := followSteps(hits, rest)
		found = append(found, ends...)
		deadEnds = append(deadEnds, brokenOff...)
	}
	return found, deadEnds
}

func (s pathStep) entersList() bool { return s.kind == stepEveryItem || s.kind == stepItemsWhere }

func followSteps(from []*yamledit.Node, steps []pathStep) (found, deadEnds []*yamledit.Node) {
	found = from
	for _, s := range steps {
		var next []*yamledit.Node
		for _, n := range found {
			children, ok := s.follow(n)
			if !ok {
				deadEnds = append(deadEnds, n)
			}
			for _, child := range children {
				if child.Exists() {
					next = append(next, child)
				} else {
					deadEnds = append(deadEnds, child)
				}
			}
		}
		found = next
	}
	return found, deadEnds
}

func (s pathStep) follow(n *yamledit.Node) (children []*yamledit.Node, ok bool) {
	switch s.kind {
	case stepIndex:
		return []*yamledit.Node{n.Item(s.index)}, true
	case stepEveryKey:
		return n.Fields(), n.IsMap()
	case stepEveryItem:
		return n.Items(), n.IsList()
	case stepItemsWhere:
		children = slices.DeleteFunc(n.Items(),
			func(item *yamledit.Node) bool { return item.Get(s.keys[0]).Text() != s.keys[1] })
		return children, len(children) > 0
	case stepAnyDepth:
		n.Walk(func(inner *yamledit.Node) {
			if inner.IsMap() {
				children = append(children, inner)
			}
		})
	default:
		for _, key := range s.keys {
			children = append(children, n.Get(key))
		}
	}
	return children, true
}

// Trunk is p up to its last step that can lead to several nodes.
func (p Path) Trunk() Path {
	end := len(p.steps)
	for end > 0 && p.steps[end-1].kind < stepKeys {
		end--
	}
	return Path{steps: p.steps[:end]}
}

// Len is the number of steps.
func (p Path) Len() int { return len(p.steps) }

// BranchesFrom reports whether p leads to one node for each that trunk leads to.
func (p Path) BranchesFrom(trunk Path) bool {
	own := p.Trunk().steps
	if len(own) > len(trunk.steps) ||
		slices.ContainsFunc(trunk.steps[len(own):], func(s pathStep) bool { return s.kind == stepAnyDepth }) {
		return false
	}
	return slices.EqualFunc(own, trunk.steps[:len(own)], func(a, b pathStep) bool {
		return a.kind == b.kind && a.index == b.index && slices.Equal(a.keys, b.keys)
	})
}

// Branch returns p's node, which need not exist, for a node n that trunk led to.
// p must branch from trunk.
func (p Path) Branch(trunk Path, n *yamledit.Node) *yamledit.Node {
	shared := p.Trunk().Len()
	for range trunk.Len() - shared {
		n = n.Parent()
	}
	for _, s := range p.steps[shared:] {
		children, _ := s.follow(n)
		n = children[0]
	}
	return n
}
