package appset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/gitops/release"
)

// parameters is what a generator gives for one Application. Without goTemplate, its keys are flat.
type parameters = map[string]any

// result is what one generator gives.
type result struct {
	sets     []parameters
	template data
}

// generator is an entry of generators. At the top it may have several kinds at once.
type generator struct {
	List     *listGenerator    `json:"list"`
	Clusters *clusterGenerator `json:"clusters"`
	Git      *gitGenerator     `json:"git"`
	Matrix   *combination      `json:"matrix"`
	Merge    *combination      `json:"merge"`
	Selector selector          `json:"selector"`
}

// liveGenerators ask a service, whose answer no file has.
var liveGenerators = []string{"scmProvider", "pullRequest", "plugin", "clusterDecisionResource"}

type common struct {
	Template data `json:"template"`
}

type listGenerator struct {
	common
	Elements     []data `json:"elements"`
	ElementsYAML string `json:"elementsYaml"`
}

type combination struct {
	common
	Generators []data   `json:"generators"`
	MergeKeys  []string `json:"mergeKeys"`
}

// maxNesting is how deep Argo CD lets a matrix or a merge lie in others.
const maxNesting = 1

// generate runs an entry, once the parameters of a matrix's first generator are filled into it.
func (e *expansion) generate(ctx context.Context, stated data, outer parameters, depth int) ([]result, error) {
	for _, kind := range liveGenerators {
		if stated[kind] != nil {
			return nil, release.NotFollowed("its generator " + kind + " asks a live service; " +
				"pipe its Applications in, from argocd appset generate FILE -o json | jq '[.] | flatten[]'")
		}
	}
	filled, err := e.fill(stated, outer, e.fillOwnValues)
	if err != nil {
		return nil, fmt.Errorf("generators: %w", err)
	}
	var g generator
	filled = maps.Clone(filled)
	filled["selector"] = stated["selector"]
	if err := release.DecodeStrict(filled, &g); err != nil {
		return nil, fmt.Errorf("generators: %w", err)
	}
	if depth > maxNesting && (g.Matrix != nil || g.Merge != nil) {
		return nil, errors.New("a matrix or a merge lies two deep in others, which Argo CD refuses")
	}
	var results []result
	add := func(kind string, own common, run func() ([]parameters, error)) {
		sets, failure := run()
		if failure == nil {
			sets, failure = g.Selector.filter(sets)
		}
		if _, isUnfollowed := errors.AsType[release.NotFollowed](failure); failure != nil && !isUnfollowed {
			failure = fmt.Errorf("%s: %w", kind, failure)
		}
		results, err = append(results, result{sets, own.Template}), errors.Join(err, failure)
	}
	if g.List != nil {
		add("list", g.List.common, func() ([]parameters, error) { return e.list(g.List) })
	}
	if g.Clusters != nil {
		add("clusters", g.Clusters.common, func() ([]parameters, error) { return e.clusters(g.Clusters) })
	}
	if g.Git != nil {
		add("git", g.Git.common, func() ([]parameters, error) { return e.git(ctx, g.Git) })
	}
	if g.Matrix != nil {
		add("matrix", g.Matrix.common, func() ([]parameters, error) { return e.matrix(ctx, g.Matrix, depth) })
	}
	if g.Merge != nil {
		add("merge", g.Merge.common, func() ([]parameters, error) { return e.merge(ctx, g.Merge, depth) })
	}
	if results == nil {
		return nil, errors.New("an entry of generators names none")
	}
	if err != nil {
		return nil, err
	}
	return results, nil
}

func (e *expansion) child(ctx context.Context, stated data, outer parameters, depth int) ([]parameters, error) {
	results, err := e.generate(ctx, stated, outer, depth+1)
	if err != nil {
		return nil, err
	}
	if len(results) > 1 {
		return nil, errors.New("an entry of its generators names more than one")
	}
	return results[0].sets, ctx.Err()
}

func (e *expansion) list(g *listGenerator) (sets []parameters, err error) {
	for _, element := range g.Elements {
		if values, hasValues := element["values"].(data); hasValues && !e.isGo {
			delete(element, "values")
			for key, value := range values {
				element["values."+key] = value
			}
		}
		for _, key := range slices.Sorted(maps.Keys(element)) {
			if _, isText := element[key].(string); !isText && !e.isGo {
				return nil, fmt.Errorf("%s is no string, which needs goTemplate", key)
			}
		}
	}
	if yaml.Unmarshal([]byte(g.ElementsYAML), &sets) != nil {
		return nil, errors.New("elementsYaml is no YAML list of maps")
	}
	return append(g.Elements, sets...), nil
}

func (e *expansion) matrix(ctx context.Context, g *combination, depth int) (sets []parameters, err error) {
	if len(g.Generators) != 2 {
		return nil, errors.New("it takes exactly two generators")
	}
	firsts, err := e.child(ctx, g.Generators[0], nil, depth)
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		seconds, err := e.child(ctx, g.Generators[1], first, depth)
		if err != nil {
			return nil, err
		}
		if len(sets)+len(seconds) > release.MaxCount {
			return nil, errTooMany
		}
		for _, second := range seconds {
			set, err := e.combined(first, second)
			if err != nil {
				return nil, err
			}
			sets = append(sets, set)
		}
	}
	return sets, nil
}

func (e *expansion) combined(first, second parameters) (parameters, error) {
	if e.isGo {
		return release.Merge(second, first), nil
	}
	set := parameters{}
	for _, own := range []parameters{first, second} {
		for _, key := range slices.Sorted(maps.Keys(own)) {
			text := fmt.Sprint(own[key])
			if other, isTaken := set[key]; isTaken && other != text {
				return nil, fmt.Errorf("its two generators give %s different values", key)
			}
			set[key] = text
		}
	}
	return set, nil
}

// merge returns the sets of the first generator, with those of later ones over them.
func (e *expansion) merge(ctx context.Context, g *combination, depth int) (sets []parameters, err error) {
	if len(g.Generators) < 2 || len(g.MergeKeys) == 0 {
		return nil, errors.New("it takes mergeKeys, and two generators or more")
	}
	bases := map[string]parameters{}
	for i, stated := range g.Generators {
		own, err := e.child(ctx, stated, nil, depth)
		if err != nil {
			return nil, err
		}
		seen := map[string]bool{}
		for _, set := range own {
			key := mergeKey(set, g.MergeKeys)
			if seen[key] {
				return nil, fmt.Errorf("its generator %d gives two sets with the same mergeKeys", i+1)
			}
			seen[key] = true
			switch base := bases[key]; {
			case i == 0:
				bases[key], sets = set, append(sets, set)
			case base == nil:
			case !e.isGo:
				maps.Copy(base, set)
			default:
				maps.Copy(base, release.Merge(base, set))
			}
		}
	}
	return sets, nil
}

func mergeKey(set parameters, keys []string) string {
	var values []any
	for _, key := range keys {
		values = append(values, set[key])
	}
	// They were read from JSON, so they can be written as it.
	text, _ := json.Marshal(values)
	return string(text)
}

// addValues adds those of a git or a clusters generator, which are templates of the set's other parameters.
func (e *expansion) addValues(set parameters, templates map[string]string) (err error) {
	values := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(templates)) {
		if values[key], err = e.replace(templates[key], set); err != nil {
			return fmt.Errorf("values: %w", err)
		}
	}
	e.addTexts(set, values, "values")
	return nil
}

// addTexts adds a map under a key, unless it is empty. Without goTemplate, each of its keys becomes one of the set.
func (e *expansion) addTexts(set parameters, texts map[string]string, key string) {
	for name, text := range texts {
		if e.isGo {
			set[key] = texts
		} else {
			set[key+"."+name] = text
		}
	}
}
