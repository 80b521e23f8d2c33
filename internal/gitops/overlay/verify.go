package overlay

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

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
	got := objectsIn(deployed)
	mismatch := comparison{}.objects(p.wanted(p.after), got)
	if mismatch == nil || len(got) != len(p.after) {
		return mismatch
	}
	// kustomize reads some values otherwise than Kubernetes, and Flux passes every release through it anyway.
	reread, err := kustomize.Transformation{}.Apply(ctx, p.filtered.Text)
	if err != nil {
		return mismatch
	}
	return comparison{}.objects(p.wanted(objectsIn(reread)), got)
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
			spec["postRenderers"] = append(own, map[string]any{"kustomize": kustomize.Transformation{Patches: patches}})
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
		if path, differs := c.difference(asJSON(one.data), asJSON(other.Node.Data())); differs {
			return fmt.Errorf("%s would differ at %s", name, path)
		}
	}
	if len(got) != len(wanted) {
		return fmt.Errorf("there would be %d objects, and not %d", len(got), len(wanted))
	}
	return nil
}

func (c comparison) key(id identity) identity {
	if c.ignoresHashes {
		id.name = withoutHash(id.name)
	}
	return id
}

// asJSON gives every number one type, and keeps all its digits.
func asJSON(data any) (plain any) {
	// The data was read from manifests that kustomize has taken as JSON.
	text, _ := json.Marshal(data)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&plain)
	return plain
}

// difference returns the path of the first.
func (c comparison) difference(one, other any) (path string, differs bool) {
	switch one := one.(type) {
	case map[string]any:
		fields, isMap := other.(map[string]any)
		if isMap {
			return c.differenceInMaps(one, fields)
		}
		return "", true
	case []any:
		items, isList := other.([]any)
		if !isList || len(items) != len(one) {
			return "", true
		}
		for i := range one {
			if path, differs := c.difference(one[i], items[i]); differs {
				return fmt.Sprintf("/%d%s", i, path), true
			}
		}
		return "", false
	case string:
		text, isText := other.(string)
		return "", !isText || one != text && (!c.ignoresHashes || withoutHash(one) != withoutHash(text))
	}
	return "", one != other
}

func (c comparison) differenceInMaps(one, other map[string]any) (path string, differs bool) {
	both := maps.Clone(one)
	maps.Copy(both, other)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		// kustomize drops annotations that are empty.
		if key == "annotations" && isEmptyMap(one[key]) && isEmptyMap(other[key]) {
			continue
		}
		if path, differs := c.difference(one[key], other[key]); differs {
			return "/" + escapeKey(key) + path, true
		}
	}
	return "", false
}

func isEmptyMap(data any) bool {
	fields, isMap := data.(map[string]any)
	return data == nil || isMap && len(fields) == 0
}
