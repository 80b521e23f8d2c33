// Package kustomize builds kustomizations with kustomize's own library, over a source that it cannot leave or change.
package kustomize

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Build is one run of kustomize build.
type Build struct {
	Folder source.Folder
	// Edit changes the folder's kustomization in memory. It may be nil.
	Edit func(*types.Kustomization) error
	// Files take the place of those on the disk, by their absolute paths.
	// A folder whose kustomization.yaml is among them need not exist.
	Files map[string][]byte
	// SkipsOverlays leaves out the patches of each kustomization that pinfloat overlay has written.
	SkipsOverlays bool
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

// FileName is the usual name of a kustomization.
const FileName = "kustomization.yaml"

// OverlaySignature starts every overlay, and tells it from a file of the user's. Stored files depend on it.
const OverlaySignature = "# Written by pinfloat overlay."

// withoutOverlayPatches returns any other kustomization as it is. An overlay's patches are its last key.
func withoutOverlayPatches(text []byte) []byte {
	if !bytes.HasPrefix(yamledit.TrimBOM(text), []byte(OverlaySignature)) {
		return text
	}
	head, _, _ := bytes.Cut(text, []byte("\npatches:"))
	return slices.Concat(head, []byte("\npatches: []\n"))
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
	inMemory, own := map[string][]byte{}, filepath.Join(b.Folder.Dir(), FileName)
	maps.Copy(inMemory, b.Files)
	if b.AsFlux {
		parsed, err, b.MayBeOfFlux = options{reorder: string(krusty.ReorderOptionNone)}, nil, true
	}
	isGenerated := b.AsFlux && inMemory[own] == nil && FileIn(b.Folder) == ""
	if isGenerated {
		inMemory[own], err = generate(b.Folder)
	}
	if err != nil {
		return Output{}, err
	}
	parsed.loadsAnyFile = parsed.loadsAnyFile || b.MayBeOfFlux
	files, manifests, err := runCached(ctx, charts.Renders, func() *fileSystem {
		return &fileSystem{
			FileSystem: filesys.MakeFsInMemory(), Build: b, ctx: ctx, charts: charts, options: parsed,
			inMemory: maps.Clone(inMemory), namespaces: map[string][]string{},
		}
	})
	// A build that is cancelled may still be at work.
	if ctx.Err() != nil {
		return Output{}, ctx.Err()
	}
	if err != nil && isGenerated {
		err = explain(b.Folder, err)
	}
	output := helm.Output{Manifests: manifests, Charts: files.rendered, Caveats: files.caveats}
	return Output{output, files.read}, cmp.Or(files.refusal, err)
}
