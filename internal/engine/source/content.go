package source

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

// ContentOf looks at a file's data.
func ContentOf(data []byte) Content {
	if isPinfloatFile(data) {
		return Other
	}
	text, err := yamledit.ToUTF8(data)
	if err != nil || hasKeysOfObject(text) {
		return Manifests
	}
	content := Other
	isFirst := true
	for _, doc := range yamledit.Split(text) {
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
	if isFirst {
		return Manifests
	}
	return content
}

func hasKeysOfObject(text []byte) bool {
	lacks := func(key string) bool {
		return !bytes.Contains(text, []byte(key+":")) && !bytes.Contains(text, []byte(`"`+key+`"`))
	}
	return !slices.ContainsFunc([]string{"apiVersion", "kind", "metadata"}, lacks)
}

// isPinfloatFile recognises a lock file or a policy, also one that this run does not use, such as another environment's.
func isPinfloatFile(data []byte) bool {
	if len(data) > policy.MaxBytes {
		return false
	}
	root, err := yamledit.ParseFile(data)
	if err != nil || !root.IsMap() {
		return false
	}
	if version := root.Get("apiVersion"); version.Exists() {
		return strings.HasPrefix(version.Text(), "pinfloat.dev/")
	}
	keys := policy.Keys()
	isPolicyKind := !root.Get("kind").Exists() || root.Get("kind").Text() == "Policy"
	return isPolicyKind && !slices.ContainsFunc(root.Fields(), func(n *yamledit.Node) bool { return !slices.Contains(keys, n.Key()) })
}
