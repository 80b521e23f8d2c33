package streams

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Content is what a file that was found in a folder seems to hold.
type Content int

const (
	// Manifests starts with an object, has all the keys of one somewhere, or has only comments.
	Manifests Content = iota
	// Doubtful does not parse, or has only a trace of an object. Argo CD skips such YAML.
	Doubtful
	// Other is a policy, a lock file, or settings of some other program.
	Other
)

// HasManifestExtension reports the names that kubectl and Argo CD read.
func HasManifestExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name))
}

// ContentOf looks at a file's data. The name counts only for a file that holds no value at all.
func ContentOf(name string, data []byte) Content {
	if isPinfloatFile(data) {
		return Other
	}
	text, err := yamledit.ToUTF8(data)
	if err != nil {
		return Manifests
	}
	documents := yamledit.Split(text)
	if documents != nil && hasKeysOfObject(text) {
		return Manifests
	}
	content := Other
	isFirst := true
	for _, doc := range documents {
		tree, err := yamledit.Parse(doc)
		if err != nil {
			return Doubtful
		}
		root := tree.Root()
		if isFirst && root.TextOf("kind") != "" {
			return Manifests
		}
		if root.Get("kind").Exists() || root.Get("apiVersion").Exists() {
			content = Doubtful
		}
		isFirst = isFirst && root.IsNull()
	}
	if isFirst && !isNamedAsSettings(filepath.Base(name)) {
		return Manifests
	}
	return content
}

func isNamedAsSettings(name string) bool {
	return slices.Contains(policy.DefaultFiles, name) || strings.HasPrefix(name, ".argocd-source")
}

func hasKeysOfObject(text []byte) bool {
	lacks := func(key string) bool {
		return !bytes.Contains(text, []byte(key+":")) && !bytes.Contains(text, []byte(`"`+key+`"`))
	}
	return !slices.ContainsFunc([]string{"apiVersion", "kind", "metadata"}, lacks)
}

// isPinfloatFile recognises a lock file or a policy, also one that this run does
// not use, such as another environment's.
func isPinfloatFile(data []byte) bool {
	// Most files need no parse, since they state an apiVersion that cannot be ours.
	isForeign := (bytes.HasPrefix(data, []byte("apiVersion:")) || bytes.Contains(data, []byte("\napiVersion:"))) &&
		!bytes.Contains(data, []byte("pinfloat"))
	if len(data) > policy.MaxBytes || isForeign {
		return false
	}
	root, err := yamledit.ParseFile(data)
	// kubectl applies the items of any kind, and kustomize may read a merge key otherwise.
	if err != nil || !root.IsMap() || root.Get("items").Exists() || root.HasMergeKey() {
		return false
	}
	kind := root.TextOf("kind")
	if version := root.Get("apiVersion"); version.Exists() {
		return strings.HasPrefix(version.Text(), "pinfloat.dev/") &&
			slices.Contains([]string{"", "Policy", "Lock"}, kind)
	}
	keys := policy.Keys()
	return (kind == "" || kind == "Policy") &&
		!slices.ContainsFunc(root.Fields(), func(n *yamledit.Node) bool { return !slices.Contains(keys, n.Key()) })
}
