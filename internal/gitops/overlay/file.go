package overlay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/build/git"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// These start the two forms of an overlay. kustomize knows the apiVersion from the kind.
const (
	componentHead = kustomize.OverlaySignature + "\nkind: Component\n"
	wrapperHead   = kustomize.OverlaySignature + " Do not edit this folder; run that command again.\n" +
		"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"
)

// Overlay is the folder that pinfloat writes. It is a component for the root to list, or wraps the user's folder.
type Overlay struct {
	// Path is that of its kustomization. ToAdd tells the user how to list a component, or is empty if the root does.
	Path, ToAdd string

	isComponent bool
	folder      source.Folder
	// dir is the overlay's own folder, absolute. head is its kustomization up to the patches.
	dir, head string
	// texts holds its files, by name.
	texts map[string][]byte
}

// Open fails unless the folder out holds no manifests but those of an overlay in the same form.
func Open(ctx context.Context, folder, out string, isComponent bool) (*Overlay, error) {
	o := &Overlay{
		Path: filepath.Join(out, kustomize.FileName), isComponent: isComponent,
		dir: files.RealPath(out), head: componentHead,
	}
	if !source.IsFolder(folder) {
		return nil, fmt.Errorf("%s is not a folder", folder)
	}
	top, err := sourceAround(ctx, folder)
	if err == nil {
		o.folder, err = top.Enter(folder)
	}
	switch {
	case err != nil:
	case isComponent:
		err = o.folder.Confine(o.folder.Shorten(o.dir))
	default:
		o.head, err = o.wrapping(folder, out)
	}
	if err == nil {
		_, err = o.current()
	}
	return o, err
}

// sourceAround returns the Git checkout that a folder is in, which is all that a host will have.
// Outside one, nothing tells where the user's files end.
func sourceAround(ctx context.Context, folder string) (source.Folder, error) {
	if repository, err := git.Find(ctx, folder); err == nil {
		return repository.Root, nil
	}
	root, err := source.Open(filepath.VolumeName(files.RealPath(folder)) + string(filepath.Separator))
	return root.AsCheckout(), err
}

// wrapping returns the head of a kustomization that wraps the folder.
func (o *Overlay) wrapping(folder, out string) (string, error) {
	name := kustomize.FileIn(o.folder)
	if name == "" {
		return "", fmt.Errorf("%s has no kustomization for an overlay to wrap; for Flux use --component, "+
			"or else write one there with: kustomize create --autodetect --recursive", folder)
	}
	way := wayTo(o.folder.Dir(), o.dir)
	if strings.Trim(way, "./") == "" {
		return "", fmt.Errorf("%s is in %s, and kustomize builds no overlay inside the folder that it wraps",
			out, folder)
	}
	// These settings count only in the outermost kustomization.
	var settings struct {
		SortOptions   release.Values `json:"sortOptions,omitempty"`
		BuildMetadata []string       `json:"buildMetadata,omitempty"`
	}
	text, err := o.folder.ReadFile(name)
	if err == nil {
		err = yaml.Unmarshal(text, &settings)
	}
	if err == nil {
		text, err = yaml.Marshal(settings)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", o.folder.Path(name), err)
	}
	return wrapperHead + strings.TrimPrefix(string(text), "{}\n") + "resources:\n- " + quote(way) + "\n", nil
}

// wayTo takes two absolute paths on one volume.
func wayTo(target, from string) string {
	way, _ := filepath.Rel(from, target)
	return filepath.ToSlash(way)
}

// inMemory returns some texts as a build takes them.
func (o *Overlay) inMemory(texts map[string][]byte) map[string][]byte {
	byPath := map[string][]byte{}
	for name, text := range texts {
		byPath[filepath.Join(o.dir, name)] = text
	}
	return byPath
}

// withoutPatches returns the overlay as a build takes it, so that what is on the disk does not count.
func (o *Overlay) withoutPatches() map[string][]byte {
	return o.inMemory(map[string][]byte{kustomize.FileName: []byte(o.head + patchesText(nil))})
}

// current returns the overlay's files that are on the disk. It fails if there are others that the overlay would hide.
func (o *Overlay) current() (texts map[string][]byte, err error) {
	texts = map[string][]byte{}
	out := filepath.Dir(o.Path)
	_, err = os.Lstat(o.Path)
	isNew := errors.Is(err, fs.ErrNotExist)
	err = fs.WalkDir(os.DirFS(o.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		isKustomization := slices.Contains(streams.Kustomizations, filepath.Base(name))
		switch {
		case name == "." && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return fmt.Errorf("cannot read the overlay: %w", err)
		// A kustomization hides the folders beside it already.
		case entry.IsDir() && name != "." && (!isNew || name == ".git"):
			return fs.SkipDir
		case entry.IsDir(), !isKustomization && !streams.HasManifestExtension(name):
			return nil
		}
		text, err := os.ReadFile(filepath.Join(o.dir, name))
		if err != nil {
			return fmt.Errorf("cannot read the overlay: %w", err)
		}
		// Git may check a file out with other line ends, and an editor may add a byte order mark.
		text = bytes.ReplaceAll(yamledit.TrimBOM(text), []byte("\r\n"), []byte("\n"))
		switch _, isWanted := o.texts[name]; {
		case entry.Type().IsRegular() && isOwn(name, text):
			texts[name] = text
		case isKustomization, isWanted, streams.ContentOf(name, text) != streams.Other:
			return fmt.Errorf("%s was not written by pinfloat overlay, and an overlay there would replace or hide it; "+
				"give the overlay a folder of its own", filepath.Join(out, name))
		}
		return nil
	})
	own := texts[kustomize.FileName]
	if own != nil && bytes.Contains(own, []byte("\nkind: Component\n")) != o.isComponent {
		return nil, fmt.Errorf("%s is an overlay of the other form, and Flux would prune all that it deploys if that "+
			"changed; give --out and --component a folder each", out)
	}
	return texts, err
}

// isOwn knows a file of patches by its advice. The marker of a merge conflict may come first.
func isOwn(name string, text []byte) bool {
	if name == kustomize.FileName {
		return bytes.HasPrefix(text, []byte(kustomize.OverlaySignature))
	}
	return !strings.Contains(name, "/") && bytes.Contains(text, []byte(manifest.OverlayAdvice)) &&
		(bytes.HasPrefix(text, []byte("- ")) || bytes.HasPrefix(text, []byte("<<<<<<<")))
}

// IsCurrent reports whether the disk has the files that Make gave, and no others.
func (o *Overlay) IsCurrent() (bool, error) {
	current, err := o.current()
	return maps.EqualFunc(current, o.texts, bytes.Equal), err
}

// Write writes each file whole, and the kustomization last, so that it never lists one that is missing.
func (o *Overlay) Write() error {
	current, err := o.current()
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(o.texts))
	names = slices.DeleteFunc(names, func(name string) bool { return name == kustomize.FileName })
	err = os.MkdirAll(o.dir, 0o755)
	for _, name := range append(names, kustomize.FileName) {
		if err == nil && !bytes.Equal(current[name], o.texts[name]) {
			err = files.Replace(filepath.Join(o.dir, name), o.texts[name])
		}
	}
	for name := range current {
		if err == nil && o.texts[name] == nil {
			err = os.Remove(filepath.Join(o.dir, name))
		}
	}
	if err != nil {
		return fmt.Errorf("cannot write the overlay: %w", err)
	}
	return nil
}
