package roots

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// scan is the search of one folder for its units. Its paths are absolute.
type scan struct {
	*Plan
	// name is the user's spelling of the folder.
	name   string
	folder source.Folder
	// kustomizations is by folder, and has those outside too that any of them lists.
	kustomizations map[string]*listing
	listings       parallel.Memo[*listing]
	files          parallel.Memo[*unit]
	rootKinds      release.Kinds
}

// listing is a kustomization, with what it lists.
type listing struct {
	folder         source.Folder
	path           string
	text           []byte
	isComponent    bool
	files, folders []string
}

// addFolder adds the folder's kustomization, or else the units below it.
func (p *Plan) addFolder(ctx context.Context, name string) error {
	s := scan{Plan: p, name: name, kustomizations: map[string]*listing{}}
	s.rootKinds = slices.DeleteFunc(slices.Clone(p.kinds), func(kind release.Kind) bool { return kind.IsNoRoot })
	paths, err := s.open(ctx)
	if err != nil {
		return err
	}
	if own := s.listingOf(s.folder.Dir()); own != nil {
		u := &unit{path: own.path, name: name, kustomization: &own.folder, isNamed: true}
		p.units = append(p.units, u)
		return p.build(ctx, u)
	}
	if s.folder.Has(helm.ChartFile) {
		return fmt.Errorf("%s is a chart, and its values are not known; pipe helm template into pinfloat, "+
			"or name the release that deploys it", name)
	}
	all, err := paths()
	if err != nil {
		return fmt.Errorf("cannot read the input: %w", err)
	}
	units := s.unitsAmong(ctx, all)
	if !slices.ContainsFunc(units, (*unit).hasRoot) {
		return fmt.Errorf("%s holds charts, kustomizations or Jsonnet, and no Flux Kustomization, FluxInstance, "+
			"Application or ApplicationSet that says which of them run; name the folder of a kustomization, or "+
			"pipe in what deploys the rest, such as helm template of the root's chart", name)
	}
	p.units = append(p.units, units...)
	return nil
}

// open finds the source around the folder. Its result lists the files below the folder that Git does not ignore.
func (s *scan) open(ctx context.Context) (paths func() ([]string, error), err error) {
	dir := files.RealPath(s.name)
	tree, err := s.renderer.Builder.WorkingTree(ctx)
	root, listed := tree.Root, tree.Root
	if err != nil || !files.IsWithin(dir, root.Root()) || root.CheckPresent(dir) != nil {
		// Outside what Git tracks, nothing tells where the user's files end.
		if listed, err = source.Open(dir); err == nil {
			root, err = source.Open(filepath.VolumeName(dir) + string(filepath.Separator))
		}
	}
	if err == nil {
		s.folder, err = root.AsCheckout().Enter(dir)
	}
	return func() (below []string, _ error) {
		names, err := listed.Names()
		for _, name := range names {
			if path := filepath.Join(listed.Root(), name); files.IsWithin(path, dir) {
				below = append(below, path)
			}
		}
		return below, err
	}, err
}

// unitsAmong takes the paths of all files.
func (s *scan) unitsAmong(ctx context.Context, paths []string) (units []*unit) {
	charts := map[string]bool{}
	for _, path := range paths {
		if filepath.Base(path) == helm.ChartFile {
			charts[filepath.Dir(path)] = true
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(slices.Collect(above(filepath.Dir(path))), func(f string) bool { return charts[f] })
	})
	isKustomization := func(path string) bool { return slices.Contains(streams.Kustomizations, filepath.Base(path)) }
	parallel.Each(ctx, paths, func(path *string) {
		if isKustomization(*path) {
			s.listingIn(filepath.Dir(*path))
		} else {
			s.file(*path)
		}
	})
	for _, path := range paths {
		if isKustomization(path) {
			s.listingOf(filepath.Dir(path))
		}
	}
	isListed := map[string]bool{}
	for _, one := range s.kustomizations {
		for _, path := range slices.Concat(one.files, one.folders) {
			isListed[path] = true
		}
	}
	for _, path := range paths {
		dir := filepath.Dir(path)
		switch own := s.kustomizations[dir]; {
		case own != nil && own.path == path:
			if !isListed[dir] && !own.isComponent && !s.isLeftOut(dir) {
				u := &unit{path: path, name: s.spelt(dir), kustomization: &own.folder}
				u.releases, u.isBroken = s.releasesUnder(own, map[*listing]bool{})
				units = append(units, u)
			}
		case isKustomization(path), s.file(path) == nil:
		case isListed[path]:
			s.spare = append(s.spare, s.file(path))
		case !s.isLeftOut(path):
			units, s.spare = append(units, s.file(path)), append(s.spare, s.file(path))
		}
	}
	return units
}

// isLeftOut reports a file or a folder that no kustomization lists, and that the nearest one above it would list if
// it were turned on. One further up counts only if it lists other releases, or still names the way in a comment.
func (s *scan) isLeftOut(path string) bool {
	step := path
	for folder := range above(path) {
		if own := s.kustomizations[folder]; own != nil && files.IsWithin(folder, s.folder.Dir()) {
			releases, _ := s.releasesUnder(own, map[*listing]bool{})
			isBeside := step == path && s.kustomizations[path] == nil
			return isBeside || releases != nil || bytes.Contains(own.text, []byte(filepath.Base(step)))
		}
		step = folder
	}
	return false
}

func (s *scan) spelt(path string) string {
	// Both paths are absolute.
	relative, _ := filepath.Rel(s.folder.Dir(), path)
	return filepath.Join(s.name, relative)
}

// listingOf returns nil for a folder without a kustomization. It adds to kustomizations all that the folder leads to.
func (s *scan) listingOf(dir string) *listing {
	own := s.listingIn(dir)
	if own != nil && s.kustomizations[dir] == nil {
		s.kustomizations[dir] = own
		own.folders = slices.DeleteFunc(own.folders, func(path string) bool { return s.listingOf(path) == nil })
	}
	return own
}

// listingIn reads one folder's kustomization, once. It is safe for concurrent use.
func (s *scan) listingIn(dir string) *listing {
	own, _ := s.listings.Get(dir, func() (*listing, error) { return s.readListing(dir), nil })
	return own
}

func (s *scan) readListing(dir string) *listing {
	folder, err := s.folder.Enter(dir)
	if err != nil {
		return nil
	}
	name := kustomize.FileIn(folder)
	if name == "" {
		return nil
	}
	own := &listing{folder: folder, path: filepath.Join(dir, name)}
	var k types.Kustomization
	if own.text, err = folder.ReadFile(name); err != nil || k.Unmarshal(own.text) != nil {
		// It may list any file beside it. If one of those is a release, its build reports the fault.
		own.files, _ = filepath.Glob(filepath.Join(dir, "*"))
		return own
	}
	k.FixKustomization()
	own.isComponent = k.Kind == types.ComponentKind
	for _, reference := range slices.Concat(k.Resources, k.Components) {
		if path := files.RealPath(filepath.Join(dir, reference)); source.IsFolder(path) {
			own.folders = append(own.folders, path)
		} else {
			own.files = append(own.files, path)
		}
	}
	return own
}

// releasesUnder returns those that may be roots in the files that a kustomization lists, at any depth.
func (s *scan) releasesUnder(own *listing, seen map[*listing]bool) (releases []release.Object, isBroken bool) {
	if seen[own] {
		return nil, false
	}
	seen[own] = true
	for _, path := range own.files {
		if u := s.file(path); u != nil && u.hasRoot() {
			releases, isBroken = append(releases, u.releases...), isBroken || u.isBroken
		}
	}
	for _, dir := range own.folders {
		more, isAnyBroken := s.releasesUnder(s.kustomizations[dir], seen)
		releases, isBroken = append(releases, more...), isBroken || isAnyBroken
	}
	return releases, isBroken
}

// file returns nil for one that holds no manifests, and for a link, which stands for another of the files.
// It is safe for concurrent use.
func (s *scan) file(path string) *unit {
	if !streams.HasManifestExtension(path) {
		return nil
	}
	u, _ := s.files.Get(path, func() (*unit, error) { return s.readFile(path), nil })
	return u
}

func (s *scan) readFile(path string) *unit {
	text, err := s.folder.ReadFile("/" + strings.TrimPrefix(path, s.folder.Root()))
	if err != nil || files.RealPath(path) != path || streams.ContentOf(path, text) != streams.Manifests {
		return nil
	}
	input := streams.NewInput(s.spelt(path), text)
	u := &unit{path: path, name: input.Name, input: &input, releases: s.kinds.In(&input, "")}
	u.isBroken = slices.ContainsFunc(input.Documents, func(document yamledit.Document) bool {
		isParsed := func(one release.Object) bool { return document.HasLine(one.Node.Line()) && !document.JSON }
		if !s.rootKinds.AreNamedIn(document.Text) || slices.ContainsFunc(u.releases, isParsed) {
			return false
		}
		_, err := yamledit.Parse(document)
		return err != nil || input.Faults != nil
	})
	// The others say nothing about the roots, and their parse trees are large.
	u.releases = slices.DeleteFunc(u.releases,
		func(one release.Object) bool { return one.Of.IsNoRoot && one.Of.Folders == nil })
	return u
}
