package kustomize

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
)

// fileSystem is all that one build can see. The library reads through two methods, and
// any other goes to an empty file system in memory.
type fileSystem struct {
	filesys.FileSystem
	Build
	ctx     context.Context
	charts  *helm.Client
	options options
	library library

	// inMemory holds the build's Files and rendered charts, by their absolute paths.
	inMemory map[string][]byte
	// namespaces holds, for each folder that is about to be built, those of the kustomizations that list it.
	namespaces    map[string][]string
	hasRemoteBase bool
	caveats       []string
	rendered      []helm.Output
	read          []streams.File
	// refusal is the first error of our own. The library would hide it behind one of its own.
	refusal error
}

func (f *fileSystem) refuse(err error) error {
	f.refusal = cmp.Or(f.refusal, err)
	return err
}

// cloneAround returns the temporary folder that the library has cloned a remote base into, or "".
func (f *fileSystem) cloneAround(path string) string {
	temporary := files.RealPath(os.TempDir())
	below, _ := filepath.Rel(temporary, path)
	name, _, _ := strings.Cut(below, string(filepath.Separator))
	if number, isClone := strings.CutPrefix(name, "kustomize-"); !f.hasRemoteBase || !isClone ||
		strings.Trim(number, "0123456789") != "" {
		return ""
	}
	return filepath.Join(temporary, name)
}

// sourceOf fails for a path that leaves the source, or the remote base that it is in.
func (f *fileSystem) sourceOf(path string) (folder source.Folder, err error) {
	folder = f.Folder
	if clone := f.cloneAround(path); clone != "" {
		folder, err = source.Open(clone)
	}
	return folder, f.refuse(cmp.Or(f.ctx.Err(), err, folder.Confine(folder.Shorten(path))))
}

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// isFolderInMemory reports one whose kustomization is, which hides any on the disk.
func (f *fileSystem) isFolderInMemory(dir string) bool {
	return f.inMemory[filepath.Join(dir, FileName)] != nil
}

func (f *fileSystem) isKustomizationInMemory(path string) bool {
	return isKustomization(filepath.Base(path)) && f.isFolderInMemory(filepath.Dir(path))
}

// CleanedAbs resolves the links in a path, and splits off the name of a file.
func (f *fileSystem) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	dir, name := filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path)
	if f.isFolderInMemory(path) {
		return filesys.ConfirmedDir(path), "", nil
	}
	if _, isInMemory := f.inMemory[path]; isInMemory || f.isKustomizationInMemory(path) {
		return dir, name, nil
	}
	if _, err := f.sourceOf(path); err != nil {
		return "", "", err
	}
	realDir, realName, err := filesys.MakeFsOnDisk().CleanedAbs(path)
	// ReadFile knows a kustomization by its name, which a link would hide.
	if isKustomization(name) && realName != "" && realDir.HasPrefix(dir) {
		return dir, name, nil
	}
	return realDir, realName, err
}

// ReadFile gives a kustomization as prepare leaves it, and any other file as it is.
func (f *fileSystem) ReadFile(path string) ([]byte, error) {
	switch text, isInMemory := f.inMemory[path]; {
	case isInMemory && f.isKustomizationInMemory(path):
		f.read = append(f.read, streams.File{Path: path})
		text, err := f.prepare(f.Folder.At(filepath.Dir(path)), text)
		return text, f.refuse(err)
	case isInMemory:
		return text, nil
	case f.isKustomizationInMemory(path), f.isFolderInMemory(path):
		return nil, fs.ErrNotExist
	}
	folder, err := f.sourceOf(path)
	if err != nil {
		return nil, err
	}
	// The library tries each name that a kustomization may have, so only another file is surely wanted.
	if err := folder.CheckPresent(path); err != nil && isKustomization(filepath.Base(path)) {
		return nil, err
	} else if err != nil {
		return nil, f.refuse(err)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f.read = append(f.read, streams.File{Path: path, Text: text})
	if !isKustomization(filepath.Base(path)) {
		return f.opened(folder.Shorten(path), text), f.refuse(inFile(folder.Shorten(path), f.checkPlugins(text)))
	}
	if f.SkipsOverlays {
		text = withoutOverlayPatches(text)
	}
	if folder, err = folder.Enter(filepath.Dir(path)); err == nil {
		text, err = f.prepare(folder, text)
	}
	return text, f.refuse(inFile(folder.Shorten(path), err))
}

// opened stands in for Flux's decryption. It is empty for a file of which SOPS hides everything.
func (f *fileSystem) opened(path string, text []byte) []byte {
	if !f.MayBeOfFlux {
		return text
	}
	text, isEncrypted := source.WithoutSOPS(text)
	if isEncrypted && len(text) == 0 {
		f.caveats = append(f.caveats, "it is built without "+path+", which SOPS has encrypted as a whole")
	}
	return text
}

// RemoveAll lets the library remove its clones, and nothing else.
func (f *fileSystem) RemoveAll(path string) error {
	if f.cloneAround(path) != path {
		return fs.ErrPermission
	}
	return os.RemoveAll(path)
}
