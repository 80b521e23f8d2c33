// Package kustomize builds kustomizations with kustomize's own library, over a source that it cannot leave or change.
package kustomize

import (
	"cmp"
	"context"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Build is one run of kustomize build.
type Build struct {
	Folder source.Folder
	// Edit changes the folder's kustomization in memory. It may be nil.
	Edit func(*types.Kustomization) error
	// Wrapper is built in place of the folder, unless it is nil.
	Wrapper *Wrapper
	// AsFlux builds as kustomize-controller does, whatever the flags. A folder without
	// a kustomization gets one, and any file of the source may be loaded.
	AsFlux bool
	// MayBeOfFlux allows what Flux allows, and keeps the flags.
	MayBeOfFlux bool
	// Admit may refuse each file that a kustomization lists, before the library takes any of them. It may be nil.
	Admit func(text []byte) error
	// These are for helmCharts, as in a helm.Template.
	TriesAnotherVersion bool
	Cluster             helm.Cluster
	Hosts               []lookup.Host
}

// Wrapper is a kustomization that is not on the disk. Dir is the absolute path that its references start at.
type Wrapper struct {
	Dir  string
	Text []byte
}

// FileIn returns the name of a folder's kustomization, or "".
func FileIn(folder source.Folder) string {
	names := konfig.RecognizedKustomizationFileNames()
	if i := slices.IndexFunc(names, folder.Has); i >= 0 {
		return names[i]
	}
	return ""
}

// Output is what a build gives. Read holds the files that it has read, by their absolute paths, also after a failure.
type Output struct {
	helm.Output
	Read []streams.File
}

// Run returns the manifests. flags are those of kustomize build.
func (b Build) Run(ctx context.Context, charts *helm.Client, flags []string) (Output, error) {
	parsed, err := parseOptions(flags)
	if b.AsFlux {
		parsed, err, b.MayBeOfFlux = options{reorder: string(krusty.ReorderOptionNone)}, nil, true
		if FileIn(b.Folder) == "" {
			b.Wrapper, err = generate(b.Folder)
		}
	}
	if err != nil {
		return Output{}, err
	}
	parsed.loadsAnyFile = parsed.loadsAnyFile || b.MayBeOfFlux
	files := &fileSystem{
		FileSystem: filesys.MakeFsInMemory(), Build: b, ctx: ctx, charts: charts, options: parsed,
		inMemory: map[string][]byte{}, namespaces: map[string][]string{},
	}
	dir := b.Folder.Dir()
	if b.Wrapper != nil {
		dir = b.Wrapper.Dir
	}
	manifests, err := files.library.build(ctx, files, dir, parsed.forLibrary())
	// A build that is cancelled may still be at work.
	if ctx.Err() != nil {
		return Output{}, ctx.Err()
	}
	if err != nil && b.AsFlux && b.Wrapper != nil {
		err = explain(b.Folder, err)
	}
	output := helm.Output{Manifests: manifests, Charts: files.rendered, Caveats: files.caveats}
	return Output{output, files.read}, cmp.Or(files.refusal, err)
}
