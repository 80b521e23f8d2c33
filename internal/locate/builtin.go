package locate

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/pinfloat/pinfloat/internal/policy"
)

var (
	//go:embed builtin/workloads.yaml
	workloadsFile []byte
	//go:embed builtin/custom-resources.yaml
	customResourcesFile []byte

	workloads       = sync.OnceValue(func() []policy.Location { return mustLoad(workloadsFile) })
	customResources = sync.OnceValue(func() []policy.Location { return mustLoad(customResourcesFile) })

	builtInByType sync.Map
)

var commonKubernetesGroups = []string{
	"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io",
	"networking.k8s.io", "rbac.authorization.k8s.io", "scheduling.k8s.io", "storage.k8s.io",
}

func mustLoad(file []byte) []policy.Location {
	layer, err := policy.ParseLayer("built-in locations", file)
	if err != nil {
		panic(err)
	}
	loaded, err := policy.Build(layer)
	if err != nil {
		panic(err)
	}
	return loaded.Locations
}

// BuiltIn returns the built-in locations of a kind.
func BuiltIn(group, kind string) []*policy.Location {
	key := [2]string{group, kind}
	cached, _ := builtInByType.Load(key)
	if found, ok := cached.([]*policy.Location); ok {
		return found
	}
	all := workloads()
	// Most charts have no custom resource, and need not pay for reading the list.
	if strings.Contains(group, ".") && !slices.Contains(commonKubernetesGroups, group) {
		all = customResources()
	}
	var found []*policy.Location
	for i := range all {
		if all[i].Select.MatchesType(group, kind) {
			found = append(found, &all[i])
		}
	}
	builtInByType.Store(key, found)
	return found
}
