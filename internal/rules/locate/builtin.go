package locate

import (
	"embed"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/pinfloat/pinfloat/internal/config/policy"
)

// builtInFiles hold locations in a policy's format. A file serves the API group
// that it is named after and those below it, so a run reads only the few it needs.
// A pull policy is named only where the kind's schema has one.
//
//go:embed builtin/*.yaml
var builtInFiles embed.FS

// kubernetesFile serves the groups without a dot.
const kubernetesFile = "builtin/kubernetes.yaml"

var (
	builtInByFile = sync.OnceValue(func() map[string]func() []policy.Location {
		loaders := map[string]func() []policy.Location{}
		for _, file := range must(fs.Glob(builtInFiles, "builtin/*.yaml")) {
			loaders[file] = sync.OnceValue(func() []policy.Location {
				return must(policy.ParseLayer(file, must(builtInFiles.ReadFile(file)))).Entries.Locations
			})
		}
		return loaders
	})
	builtInByType sync.Map
)

// Preload starts to read the locations that nearly every run needs, so that its workers need not wait for them.
var Preload = sync.OnceFunc(func() { go BuiltIn("", "Pod") })

// must is for embedded data, all of which a test loads.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func serves(file, group string) bool {
	if !strings.Contains(group, ".") {
		return file == kubernetesFile
	}
	domain := strings.TrimSuffix(path.Base(file), ".yaml")
	return group == domain || strings.HasSuffix(group, "."+domain)
}

// BuiltIn returns the built-in locations of a kind.
func BuiltIn(group, kind string) []*policy.Location {
	key := [2]string{group, kind}
	cached, _ := builtInByType.Load(key)
	found, ok := cached.([]*policy.Location)
	if ok {
		return found
	}
	for file, load := range builtInByFile() {
		if !serves(file, group) {
			continue
		}
		all := load()
		for i := range all {
			if all[i].Select.MatchesType(group, kind) {
				found = append(found, &all[i])
			}
		}
	}
	builtInByType.Store(key, found)
	return found
}
