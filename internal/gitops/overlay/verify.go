package overlay

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/build"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// verify reports patches that do not give the filter's objects.
func (p *part) verify(ctx context.Context, builder build.Builder, file *File) {
	var err error
	switch {
	case p.Flux == nil:
		err = p.verifyFolder(ctx, builder, file)
	case p.own != nil:
		err = p.verifyRelease(ctx)
	}
	if err != nil && ctx.Err() == nil {
		p.refuseWhole(p, "patches cannot give what the filter gives: %s", gitops.Cause(err))
	}
}

func (p *part) verifyFolder(ctx context.Context, builder build.Builder, file *File) error {
	wrapper := &kustomize.Wrapper{Dir: files.RealPath(filepath.Dir(file.Path)), Text: file.text}
	built, err := builder.Kustomize(ctx, kustomize.Build{Folder: file.folder, Wrapper: wrapper})
	if err != nil {
		return err
	}
	// kustomize hashes a generated ConfigMap with its edits, which rolls the pods that use it.
	changesHash := func(one *patched) bool { return one.edits != nil && one.name.ending != "" }
	compare := comparison{ignoresHashes: slices.ContainsFunc(p.objects, changesHash)}
	return compare.objects(p.wanted(p.after), objectsIn(built.Manifests))
}

func (p *part) verifyRelease(ctx context.Context) error {
	deployed, err := p.Flux.Deployed(ctx, kustomize.Transformation{Patches: p.own})
	if err != nil {
		return err
	}
	return comparison{}.objects(p.wanted(p.after), objectsIn(deployed))
}

// built is an object as JSON data.
type built struct {
	identity
	data any
}

func objectsIn(manifests []byte) []*manifest.Object {
	input := streams.NewInput("", manifests)
	return input.AllObjects("")
}

// wanted adds to the filter's objects the entries that the patches give HelmReleases.
func (p *part) wanted(filtered []*manifest.Object) (all []built) {
	entries := map[identity]postRenderer{}
	for _, one := range p.objects {
		if one.postRenderer != nil {
			entries[identityOf(one.Object)] = one.postRenderer
		}
	}
	for _, o := range filtered {
		one := built{identityOf(o), o.Node.Data()}
		if patches, isRelease := entries[one.identity]; isRelease {
			fields, _ := one.data.(map[string]any)
			spec, _ := fields["spec"].(map[string]any)
			own, _ := spec["postRenderers"].([]any)
			// The patches are strings in a struct, which can be written as JSON and read back.
			var entry map[string]any
			text, _ := json.Marshal(kustomize.Transformation{Patches: patches})
			_ = json.Unmarshal(text, &entry)
			spec["postRenderers"] = append(own, map[string]any{"kustomize": entry})
		}
		all = append(all, one)
	}
	return all
}

// comparison tells what the API server would tell apart.
type comparison struct{ ignoresHashes bool }

// objects fails for the first that differs. Its error holds no value.
func (c comparison) objects(wanted []built, got []*manifest.Object) error {
	byIdentity := map[identity]*manifest.Object{}
	for _, o := range got {
		byIdentity[c.key(identityOf(o))] = o
	}
	for _, one := range wanted {
		name := manifest.FullName(one.kind, one.namespace, one.name)
		other, isFound := byIdentity[c.key(one.identity)]
		if !isFound {
			return fmt.Errorf("%s would be missing", name)
		}
		want, have := c.valuesOf(one.data), c.valuesOf(other.Node.Data())
		for _, path := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(have))) {
			if want[path] != have[path] {
				return fmt.Errorf("%s would differ at %s", name, path)
			}
		}
	}
	if len(got) != len(wanted) {
		return fmt.Errorf("there would be %d objects, and not %d", len(got), len(wanted))
	}
	return nil
}

func (c comparison) name(text string) string {
	if c.ignoresHashes {
		return withoutHash(text)
	}
	return text
}

func (c comparison) key(id identity) identity {
	id.name = c.name(id.name)
	return id
}

// valuesOf spells each value of an object, by its path. A null counts as absent.
func (c comparison) valuesOf(object any) map[string]string {
	values := map[string]string{}
	var add func(path string, data any)
	add = func(path string, data any) {
		switch data := data.(type) {
		case map[string]any:
			// kustomize drops annotations that are empty.
			if !strings.HasSuffix(path, "/annotations") {
				values[path] = "a map"
			}
			for key, field := range data {
				add(path+"/"+escapeKey(key), field)
			}
		case []any:
			values[path] = fmt.Sprint("a list of ", len(data))
			for i, item := range data {
				add(fmt.Sprint(path, "/", i), item)
			}
		case string:
			values[path] = strconv.Quote(c.name(data))
		case nil:
		default:
			// JSON gives every number one form.
			values[path] = flow(data)
		}
	}
	add("", object)
	return values
}
