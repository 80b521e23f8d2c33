package overlay

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// comparison tells what the API server would tell apart.
type comparison struct{ ignoresHashes bool }

// pair returns the twin of each wanted object, and fails unless there are no others.
func (c comparison) pair(wanted, got []*manifest.Object) (map[*manifest.Object]*manifest.Object, error) {
	byIdentity, twins := map[identity]*manifest.Object{}, map[*manifest.Object]*manifest.Object{}
	for _, o := range got {
		byIdentity[c.key(o)] = o
	}
	const lead = "patches cannot give what the filter gives: "
	for _, o := range wanted {
		if twins[o] = byIdentity[c.key(o)]; twins[o] == nil {
			return nil, fmt.Errorf(lead+"%s would be missing", manifest.FullName(o.Kind, o.Namespace, o.Name))
		}
	}
	if len(got) != len(wanted) {
		return nil, fmt.Errorf(lead+"there would be %d objects, and not %d", len(got), len(wanted))
	}
	return twins, nil
}

// firstDifference returns a path, or "" if two objects are the same, and the value that is wanted there.
func (c comparison) firstDifference(wanted, got any) (path, value string) {
	want, have := c.valuesOf(wanted), c.valuesOf(got)
	for _, path := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(have))) {
		if want[path] != have[path] {
			return path, want[path]
		}
	}
	return "", ""
}

func (c comparison) key(o *manifest.Object) identity {
	id := identityOf(o)
	id.name = c.name(id.name)
	return id
}

func (c comparison) name(text string) string {
	if c.ignoresHashes {
		return withoutHash(text)
	}
	return text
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
