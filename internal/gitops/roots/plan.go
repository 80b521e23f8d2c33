// Package roots decides which of the user's files a walk starts from: those that no release among them deploys.
package roots

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
)

// Plan holds the files and kustomizations that a walk may start from, and which of them it does.
type Plan struct {
	renderer *release.Renderer
	kinds    release.Kinds
	units    []*unit
	// spare holds all files that were found, for what people apply by hand.
	spare []*unit
	// checkout is the root of the working tree. It is empty outside one, and while nothing needs it.
	checkout  string
	isRevised bool
}

// ID finds a release of the input again: by its stream's path, and its line there.
type ID struct {
	Path string
	Line int
}

// Tree is what one release of the input has read, itself or through others. Its paths are as in a release.Renderer.
type Tree struct {
	ID
	Deployed, Failed []string
}

// NewPlan makes a first guess, from the paths that the releases name.
func NewPlan(ctx context.Context, renderer *release.Renderer, inputs []streams.Input, folders []string) (*Plan, error) {
	p := &Plan{renderer: renderer, kinds: renderer.Kinds}
	for i := range inputs {
		u := &unit{name: inputs[i].Name, input: &inputs[i], isNamed: true, isFixed: !inputs[i].IsInFolder}
		if u.path = files.RealPath(u.name); !u.isFixed {
			u.releases = p.kinds.In(u.input, "")
		}
		p.units = append(p.units, u)
	}
	for _, folder := range folders {
		if err := p.addFolder(ctx, folder); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(p.units, (*unit).hasRoot) {
		// Outside a checkout no release deploys any of these files.
		tree, _ := renderer.Builder.WorkingTree(ctx)
		p.checkout = tree.Root.Root()
	}
	p.countGuesses(p.units)
	p.choose()
	return p, nil
}

// countGuesses gives each unit the number of the others among some that seem to deploy it.
func (p *Plan) countGuesses(among []*unit) {
	deployers := map[string][]*unit{}
	for _, u := range among {
		for _, one := range u.releases {
			for _, folder := range p.foldersOf(one) {
				deployers[folder] = append(deployers[folder], u)
			}
		}
	}
	for _, u := range p.units {
		u.guesses = 0
		for folder := range above(u.path) {
			for _, other := range deployers[folder] {
				if other != u {
					u.guesses++
				}
			}
		}
	}
}

func (p *Plan) foldersOf(one release.Object) (folders []string) {
	if one.Of.Folders != nil && p.checkout != "" {
		for _, name := range one.Of.Folders(one.Object) {
			folders = append(folders, filepath.Join(p.checkout, name))
		}
	}
	return folders
}

// open returns the units that must be rendered, and that nothing renders so far.
func (p *Plan) open() []*unit {
	return slices.DeleteFunc(slices.Clone(p.units), func(u *unit) bool {
		return u.isChosen || u.isDeployed || !u.isNamed && !u.hasRoot()
	})
}

// choose adds the open units that the fewest others seem to deploy. They may well deploy the rest.
func (p *Plan) choose() {
	open := p.open()
	if len(open) == 0 {
		return
	}
	fewest := slices.MinFunc(open, func(a, b *unit) int { return a.guesses - b.guesses }).guesses
	for _, u := range open {
		if u.isFixed || u.guesses == fewest {
			// One that is needed again stays, so that the passes end.
			u.isChosen, u.isFixed = true, u.isFixed || u.wasDropped
		}
	}
}

// Revise takes what a walk from the plan's streams has deployed, and reports whether the plan has changed.
func (p *Plan) Revise(trees []Tree) bool {
	before := p.choices()
	deployers := deployersOf(p.units, trees)
	byPath := map[string]*unit{}
	for _, u := range p.units {
		byPath[u.path], u.isDeployed, u.seeds = u, deployers[u] != nil && !u.isFixed, nil
	}
	// Of roots that deploy each other, the last one stays.
	isDropped := map[ID]bool{}
	for _, tree := range trees {
		u := byPath[tree.Path]
		isOther := func(id ID) bool { return id != tree.ID && !isDropped[id] }
		isDropped[tree.ID] = u.isDeployed && slices.ContainsFunc(deployers[u], isOther)
		if u.isDeployed && !isDropped[tree.ID] {
			u.seeds = append(u.seeds, tree.Line)
		}
	}
	for _, u := range p.units {
		if u.isChosen && u.isDeployed && u.seeds == nil {
			u.isChosen, u.wasDropped = false, true
		}
	}
	p.isRevised = true
	p.countGuesses(p.open())
	p.choose()
	return p.choices() != before
}

// deployersOf takes a folder that did not build to hold no roots, since they would only fail too, and for no reason.
func deployersOf(units []*unit, trees []Tree) map[*unit][]ID {
	deployed, failed := map[string][]ID{}, map[string][]ID{}
	for _, tree := range trees {
		for _, path := range slices.Compact(slices.Sorted(slices.Values(tree.Deployed))) {
			deployed[path] = append(deployed[path], tree.ID)
		}
		for _, path := range tree.Failed {
			failed[path] = append(failed[path], tree.ID)
		}
	}
	deployers := map[*unit][]ID{}
	for _, u := range units {
		deployers[u] = deployed[u.path]
		for folder := range above(u.path) {
			if !u.isNamed && failed[folder] != nil {
				deployers[u] = slices.Concat(deployers[u], failed[folder])
			}
		}
	}
	return deployers
}

// choices is a text that differs whenever Streams would.
func (p *Plan) choices() string {
	var text []byte
	for _, u := range p.judged() {
		text = fmt.Appendf(text, "%q %v\n", u.path, u.seeds)
	}
	return string(text)
}

// judged returns the units that are chosen, and those that a bootstrap deploys with them.
// Flux's bootstrap deploys its cluster's whole folder, and its own objects are often in no file.
func (p *Plan) judged() []*unit {
	bootstrapped := map[string]bool{}
	for _, u := range p.units {
		if u.bootstrap() != nil && u.kustomization == nil {
			bootstrapped[filepath.Dir(u.path)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.units), func(u *unit) bool {
		if u.isChosen || u.isDeployed || u.isNamed || u.hasRoot() || u.guesses > 0 && !p.isRevised {
			return !u.isChosen
		}
		for folder := range above(u.path) {
			// The top of a repository holds much else.
			if bootstrapped[folder] && (folder != p.checkout || folder == filepath.Dir(u.path)) {
				return u.isSettings()
			}
		}
		return true
	})
}
