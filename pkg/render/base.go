package render

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/build"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/gitops"
)

// revision is the user's checkout as it was at the base.
type revision struct {
	*run.Base
	builder *build.Local
	now     source.Folder
}

// openBase fails for what is the caller's mistake: a revision that is not there, or an input that Git cannot have.
func openBase(ctx context.Context, builder *build.Local, name string, inputs []string) (*revision, error) {
	then, err := builder.At(ctx, name)
	if err != nil {
		return nil, err
	}
	copied, _ := then.WorkingTree(ctx)
	now, err := builder.WorkingTree(ctx)
	at := &revision{&run.Base{Revision: name, Copy: copied.Root.Root(), Checkout: now.Root.Root()}, then, now.Root}
	for _, input := range inputs {
		if _, failure := os.Stat(input); failure != nil || at.pathOf(input) == input {
			return nil, fmt.Errorf("%s is not in this checkout, so %s has nothing to compare it with; "+
				"name files or folders that Git tracks", input, name)
		}
	}
	return at, err
}

// pathOf returns where the copy has a file. One that Git does not know of is the same for both, and keeps its path.
func (r *revision) pathOf(name string) string {
	path := files.RealPath(name)
	if name == "" || !files.IsWithin(path, r.Checkout) || r.now.CheckPresent(path) != nil {
		return name
	}
	return filepath.Join(r.Copy, strings.TrimPrefix(path, r.Checkout))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// render loads the base. Whatever keeps it from rendering is its Fault, so that all of the input counts as new.
func (r *revision) render(ctx context.Context, now *Manifests, options Options, how ReleaseOptions) {
	if err := r.load(ctx, now, options, how); err != nil {
		r.Fault = strings.ReplaceAll(gitops.Cause(err), r.Copy+string(filepath.Separator), "")
	}
}

func (r *revision) load(ctx context.Context, now *Manifests, options Options, how ReleaseOptions) error {
	// A layer from outside the checkout may be a pipe, which has been read.
	then, names := &Manifests{layers: now.layers}, now.names(how)
	how.Folders, how.Progress = nil, nil
	for _, name := range names {
		path := r.pathOf(name)
		if !exists(path) {
			continue
		}
		if err := then.ReadPath(path); errors.As(err, &NotPlainError{}) {
			how.Folders = append(how.Folders, path)
		} else if err != nil {
			return err
		}
	}
	options.Layers = r.layersFor(options)
	options.LockFile, options.FallbackLockFile = r.pathOf(options.LockFile), r.pathOf(options.FallbackLockFile)
	settings, err := options.settings(then)
	if err != nil {
		return err
	}
	if then, err = then.withReleases(ctx, r.builder, settings, how); err != nil {
		return err
	}
	settings.Purpose = pipeline.ToCheck
	loaded, err := then.start(settings)
	if err == nil {
		r.Load(loaded)
	}
	return err
}

// layersFor returns the layers that the same command would have had at the base.
func (r *revision) layersFor(options Options) (layers []Layer) {
	var named []string
	for _, layer := range options.Layers {
		if !layer.Enforced {
			named = append(named, layer.Name)
		}
	}
	// The change may have added, moved or deleted the nearest policy file.
	isDefault := options.Policy.loaded.Layers == nil && slices.Equal(named, DefaultPolicyFiles())
	for _, layer := range options.Layers {
		if layer.Text == nil {
			layer.Name = r.pathOf(layer.Name)
		}
		if (layer.Text != nil || exists(layer.Name)) && (layer.Enforced || !isDefault) {
			layers = append(layers, layer)
		}
	}
	for folder := r.pathOf("."); isDefault && files.IsWithin(folder, r.Copy); folder = filepath.Dir(folder) {
		if name := files.FirstIn(folder, policy.DefaultFiles...); name != "" {
			return append(layers, Layer{Name: filepath.Join(folder, name)})
		}
	}
	return layers
}

// names returns the files and folders that the user has named.
func (m *Manifests) names(how ReleaseOptions) []string {
	names := slices.Concat(m.reader.Folders, how.Folders)
	for i := range m.reader.Inputs {
		if input := &m.reader.Inputs[i]; !input.IsInFolder {
			names = append(names, input.Name)
		}
	}
	return names
}
