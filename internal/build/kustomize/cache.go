package kustomize

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/pinfloat/pinfloat/internal/build/rendercache"
)

// The library learns nothing but through two methods of a fileSystem. So a build whose calls get the same answers
// gives the same manifests. All else, from the edits to helmCharts, happens inside those calls, and so in every run.
const (
	readCall    = "read "
	resolveCall = "resolve "
)

// runCached returns the manifests, and the file system that has answered for them.
func runCached(
	ctx context.Context, cache *rendercache.Cache, newFiles func() *fileSystem,
) (files *fileSystem, manifests []byte, err error) {
	files = newFiles()
	// A plugin may read anything.
	if files.options.hasPlugins {
		cache = nil
	}
	options := files.options.forLibrary()
	key := rendercache.KeyOf(fmt.Sprintf("%q %s %t %s",
		files.nameOf(files.Folder.Dir()), options.Reorder, options.AddManagedbyLabel, options.LoadRestrictions))
	manifests, err = rendercache.GetTraced(cache, key, files.answer, func(trace *rendercache.Trace) ([]byte, error) {
		files = newFiles()
		manifests, err := files.library.build(ctx, traced{files, trace}, files.Folder.Dir(), options)
		if err == nil && (files.hasRemoteBase || files.refusal != nil) {
			trace.Discard()
		}
		return manifests, err
	})
	return files, manifests, err
}

// nameOf starts a path at the source's root, so that two checkouts share their entries.
func (f *fileSystem) nameOf(path string) string {
	// Both paths are absolute.
	name, _ := filepath.Rel(f.Folder.Root(), path)
	return name
}

// answer makes a call that an earlier build has made.
func (f *fileSystem) answer(call string) []byte {
	if name, isRead := strings.CutPrefix(call, readCall); isRead {
		return rendercache.Answer(f.ReadFile(filepath.Join(f.Folder.Root(), name)))
	}
	return f.resolved(f.CleanedAbs(filepath.Join(f.Folder.Root(), strings.TrimPrefix(call, resolveCall))))
}

func (f *fileSystem) resolved(dir filesys.ConfirmedDir, name string, err error) []byte {
	return rendercache.Answer([]byte(f.nameOf(dir.String())+"\x00"+name), err)
}

// traced notes the calls that the library makes.
type traced struct {
	*fileSystem
	trace *rendercache.Trace
}

func (t traced) ReadFile(path string) ([]byte, error) {
	text, err := t.fileSystem.ReadFile(path)
	t.trace.Add(readCall+t.nameOf(path), rendercache.Answer(text, err))
	return text, err
}

func (t traced) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	dir, name, err := t.fileSystem.CleanedAbs(path)
	t.trace.Add(resolveCall+t.nameOf(path), t.resolved(dir, name, err))
	return dir, name, err
}
