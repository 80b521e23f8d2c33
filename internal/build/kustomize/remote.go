package kustomize

import (
	"bytes"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// The library would fetch a URL by itself, with no deadline and whatever --offline says. So it is given a copy.

func isHTTP(reference string) bool {
	scheme, _, isURL := strings.Cut(strings.ToLower(reference), "://")
	return isURL && (scheme == "http" || scheme == "https")
}

// copyIn returns the name of a file in memory that stands for a URL. It has the URL's last name, which may be a key.
func (f *fileSystem) copyIn(folder source.Folder, address string, data []byte) string {
	name := fmt.Sprintf("url[%d]/%s", len(f.inMemory), strings.ReplaceAll(path.Base(address), "=", "-"))
	f.inMemory[filepath.Join(folder.Dir(), name)] = data
	return name
}

// fetchFiles replaces each URL in the fields that can only name a file, and reports whether there was any.
func (f *fileSystem) fetchFiles(folder source.Folder, k *types.Kustomization) (hasAny bool, err error) {
	fetched := func(reference string) string {
		if err != nil || !isHTTP(reference) {
			return reference
		}
		var data []byte
		f.library.whileOthersBuild(func() { data, err = f.charts.File(f.ctx, reference) })
		hasAny = true
		return f.copyIn(folder, reference, data)
	}
	lists := [][]string{k.Crds, k.Configurations}
	for _, generator := range k.ConfigMapGenerator {
		lists = append(lists, generator.EnvSources, generator.FileSources)
	}
	for _, generator := range k.SecretGenerator {
		lists = append(lists, generator.EnvSources, generator.FileSources)
	}
	for _, list := range lists {
		for i, reference := range list {
			if key, file, hasKey := strings.Cut(reference, "="); hasKey && !isHTTP(key) {
				list[i] = key + "=" + fetched(file)
			} else {
				list[i] = fetched(reference)
			}
		}
	}
	//nolint:staticcheck // The library still reads these fields.
	for _, patches := range [][]types.Patch{k.Patches, k.PatchesJson6902} {
		for i := range patches {
			patches[i].Path = fetched(patches[i].Path)
		}
	}
	merges := k.PatchesStrategicMerge //nolint:staticcheck // So does this one.
	for i := range merges {
		merges[i] = types.PatchStrategicMerge(fetched(string(merges[i])))
	}
	for i := range k.Replacements {
		k.Replacements[i].Path = fetched(k.Replacements[i].Path)
	}
	if schema, hasSchema := k.OpenAPI["path"]; hasSchema {
		k.OpenAPI["path"] = fetched(schema)
	}
	return hasAny, err
}

// checkPlugins fails under --offline if a text configures a built-in generator or transformer with a file by URL.
func (f *fileSystem) checkPlugins(text []byte) (err error) {
	if !f.charts.Offline || !bytes.Contains(text, []byte(konfig.BuiltinPluginApiVersion)) {
		return nil
	}
	fileKeys := []string{"path", "paths", "files", "envs", "targetFilePath"}
	for _, document := range yamledit.Split(text) {
		tree, failure := yamledit.Parse(document)
		if failure != nil || tree.Root().TextOf("apiVersion") != konfig.BuiltinPluginApiVersion {
			continue
		}
		tree.Root().Walk(func(n *yamledit.Node) {
			_, afterKey, _ := strings.Cut(n.Text(), "=")
			if (isHTTP(n.Text()) || isHTTP(afterKey)) &&
				(slices.Contains(fileKeys, n.Key()) || n.Index() >= 0 && slices.Contains(fileKeys, n.Parent().Key())) {
				err = fetch.Forbidden(n.Text())
			}
		})
	}
	return err
}

// fetchResource returns what takes the place of a remote entry: a copy of a file, or a Git base with a deadline.
func (f *fileSystem) fetchResource(folder source.Folder, reference string) (_ string, isBase bool, err error) {
	if f.charts.Offline {
		return "", false, fetch.Forbidden(reference)
	}
	if isHTTP(reference) {
		var data []byte
		f.library.whileOthersBuild(func() { data, err = f.charts.File(f.ctx, reference) })
		objects, _ := kio.FromBytes(data)
		file, _, _ := strings.Cut(reference, "?")
		if slices.ContainsFunc(objects, func(o *kyaml.RNode) bool { return o.GetKind() != "" }) ||
			slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file)) || f.charts.HasGivenUp(reference) {
			return f.copyIn(folder, reference, data), false, err
		}
		// This keeps the library from asking for a file again.
		reference = "git::" + reference
	}
	address, text, _ := strings.Cut(reference, "?")
	query, _ := url.ParseQuery(text)
	if !query.Has("timeout") {
		timeout := max(f.charts.TimeLeft(), time.Second).Round(time.Second)
		text = strings.TrimPrefix(text+"&timeout="+timeout.String(), "&")
	}
	return address + "?" + text, true, nil
}
