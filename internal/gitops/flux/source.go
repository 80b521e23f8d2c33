package flux

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/git"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// The kinds of source that pinfloat reads.
const (
	helmRepository = "HelmRepository"
	ociRepository  = "OCIRepository"
	gitRepository  = "GitRepository"
)

// bootstrapName is what Flux's installers call the source for the cluster's own repository.
const bootstrapName = "flux-system"

// finder returns the object that a reference names. The default namespace is the release's.
type finder func(reference) (*manifest.Object, error)

func finderFor(object release.Found) finder {
	return func(ref reference) (*manifest.Object, error) {
		group := sourceGroup
		if ref.Kind == "ConfigMap" || ref.Kind == "Secret" {
			group = ""
		}
		return object.Refer(group, ref.Kind, cmp.Or(ref.Namespace, object.Namespace), ref.Name)
	}
}

// repository is a source, with those that it includes.
type repository struct {
	sourceSpec
	Kind, Name string
	Included   []repository
	// IsAssumed is set for the bootstrap's source where no file has it. It then stands for this checkout.
	IsAssumed bool
}

// findSource takes the kinds that the release may name, and the sources that include this one.
func findSource(find finder, ref reference, kinds []string, including ...reference) (repository, error) {
	found := repository{Kind: ref.Kind, Name: ref.Name}
	if !slices.Contains(kinds, ref.Kind) {
		return found, release.NotFollowed(fmt.Sprintf(
			"its files come from %s: that is a kind of source that pinfloat does not read", ref))
	}
	if slices.Contains(including, ref) {
		return found, fmt.Errorf("%s includes itself", ref)
	}
	object, err := find(ref)
	if errors.Is(err, release.ErrAbsent) && ref.Kind == gitRepository && ref.Name == bootstrapName {
		found.IsAssumed = true
		return found, nil
	}
	if err != nil {
		return found, err
	}
	if err := release.Decode(object.Node.Get("spec"), &found.sourceSpec); err != nil {
		return found, fmt.Errorf("%s: %w", ref, err)
	}
	if found.URL == "" {
		return found, fmt.Errorf("%s has no url", ref)
	}
	for _, entry := range found.Include {
		inner := reference{Kind: gitRepository, Name: entry.Repository.Name, Namespace: object.Namespace}
		included, err := findSource(find, inner, []string{gitRepository}, append(slices.Clip(including), ref)...)
		if err != nil {
			return found, err
		}
		found.Included = append(found.Included, included)
	}
	return found, nil
}

// artifact is for an OCIRepository.
func (r repository) artifact() fetch.Remote {
	remote := fetch.Remote{
		Repository: r.URL, AllowsHTTP: r.Insecure, Layer: r.LayerSelector.MediaType,
		Version: cmp.Or(r.Ref.Digest, r.Ref.SemVer, r.Ref.Tag, "latest"),
	}
	if remote.Tags = fetch.Any; r.Ref.SemVer != "" {
		remote.Rule = fetch.Rule{Tags: fetch.None, Listed: fetch.ThreeParts, Filter: r.Ref.SemverFilter}
	}
	return remote
}

// revision is for a GitRepository. Flux takes the first of these that is stated.
func (r repository) revision() git.Revision {
	switch ref := r.Ref; {
	case ref.Commit != "":
		return git.Revision{Commit: ref.Commit}
	case ref.Name != "":
		return git.Revision{Refs: []string{strings.TrimSuffix(ref.Name, "^{}")}}
	case ref.Tag != "":
		return git.Revision{Refs: []string{git.Tags + ref.Tag}}
	case ref.SemVer != "":
		return git.Revision{Range: ref.SemVer, Listed: fetch.ThreeParts}
	}
	return git.Revision{Refs: []string{git.Branches + cmp.Or(r.Ref.Branch, "master")}}
}

// open returns the files of a GitRepository or an OCIRepository, as source-controller hands them over.
func (r repository) open(ctx context.Context, renderer *release.Renderer) (found git.Checkout, err error) {
	switch {
	case r.IsAssumed:
		found, err = renderer.Builder.WorkingTree(ctx)
	case r.Kind == gitRepository:
		found, err = renderer.Checkout(ctx, r.URL, r.revision())
	default:
		var artifact fetch.Artifact
		if artifact, err = renderer.Fetch(ctx, r.artifact()); err == nil {
			artifact.IsChart = false
			found.Root, err = renderer.Unpack(r.artifact(), artifact)
		}
	}
	if err != nil {
		return found, err
	}
	if r.Included == nil {
		found.Root, err = withoutIgnored(found.Root, r.Ignore)
		found.Root = r.asCloned(found.Root)
		return found, err
	}
	pieces := []source.Piece{{Source: r.asCloned(found.Root)}}
	for i, included := range r.Included {
		inner, err := included.open(ctx, renderer)
		if err != nil {
			return found, fmt.Errorf("include: %w", err)
		}
		entry := r.Include[i]
		to := cmp.Or(entry.ToPath, included.Name)
		pieces = append(pieces, source.Piece{Source: inner.Root, From: entry.FromPath, To: to})
	}
	whole, err := renderer.Builder.Assemble(fmt.Sprintf("%+v", r), pieces)
	if err != nil {
		return found, fmt.Errorf("include: %w", err)
	}
	found.Root, err = withoutIgnored(renderer.AsCopy(whole, r.Name, found.Root.Checkout()), r.Ignore)
	return found, err
}

// AsBootstrapped returns a folder of the working tree as a source without settings hands it over.
func AsBootstrapped(folder source.Folder) (source.Folder, error) {
	// Outside a checkout, the root is that of the whole disk.
	if filepath.Dir(folder.Root()) == folder.Root() {
		return folder, nil
	}
	root, err := withoutIgnored(folder.At(folder.Root()), "")
	return root.At(folder.Dir()), err
}

// asCloned leaves out the folders that Flux's clone lacks.
func (r repository) asCloned(root source.Folder) source.Folder {
	var submodules []string
	if !r.RecurseSubmodules {
		submodules = git.Submodules(root)
	}
	return root.Without(func(name string, _ fs.FileMode) string {
		leadsTo := func(folder string) bool {
			folder = path.Clean(folder)
			return strings.HasPrefix(name, folder) || strings.HasPrefix(folder, name+"/")
		}
		switch {
		case slices.Contains(submodules, name):
			return "it is a submodule, and its source lacks recurseSubmodules"
		case r.SparseCheckout != nil && !slices.ContainsFunc(r.SparseCheckout, leadsTo):
			return "its source's sparseCheckout leaves it out"
		}
		return ""
	})
}

// withoutIgnored leaves out what source-controller's archive of a repository lacks. ignore is the source's own field.
func withoutIgnored(root source.Folder, ignore string) (source.Folder, error) {
	names, err := root.Named(sourceignore.IgnoreFile)
	patterns := sourceignore.VCSPatterns(nil)
	builtIn := len(patterns)
	for _, name := range names {
		text, readErr := root.ReadFile(name)
		folders := strings.Split(name, "/")
		patterns = append(patterns, sourceignore.ReadPatterns(bytes.NewReader(text), folders[:len(folders)-1])...)
		err = cmp.Or(err, readErr)
	}
	patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(ignore), nil)...)
	matcher := sourceignore.NewMatcher(patterns)
	why := "a .sourceignore file or its source's spec.ignore names it"
	if len(patterns) == builtIn {
		matcher, why = sourceignore.NewDefaultMatcher(nil, nil), "Flux leaves out such files by default"
	}
	return root.Without(func(name string, mode fs.FileMode) string {
		switch {
		case mode&fs.ModeSymlink != 0:
			return "Flux leaves out symbolic links"
		// Flux asks only about files, so a pattern can take back one in a folder that is ignored.
		case !mode.IsDir() && matcher.Match(strings.Split(name, "/"), false):
			return why
		}
		return ""
	}), err
}
