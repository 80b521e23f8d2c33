package pipeline

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// trickyYAML draws a Pod with tags, merges, aliases and items. Each image in it has a name of its own.
type trickyYAML struct {
	t      *rapid.T
	images int
	// anchors lists the anchors that are complete, by the shape of their value.
	anchors map[string][]string
}

func (y *trickyYAML) oneIn(n int) bool { return rapid.IntRange(1, n).Draw(y.t, "chance") == n }

// shared returns an alias to an earlier value of this shape, or a new value that may get an anchor.
func (y *trickyYAML) shared(shape string, draw func() string) string {
	if known := y.anchors[shape]; known != nil && y.oneIn(3) {
		return "*" + pick(y.t, known...) + " "
	}
	text := draw()
	if !y.oneIn(3) {
		return text
	}
	name := fmt.Sprint(shape, len(y.anchors[shape]))
	y.anchors[shape] = append(y.anchors[shape], name)
	return "&" + name + " " + text
}

func (y *trickyYAML) scalar(shape, text string) string {
	return y.shared(shape, func() string {
		if !y.oneIn(12) {
			return text
		}
		encoded := base64.StdEncoding.EncodeToString([]byte(text))
		return pick(y.t, `"`+text+`"`, `! "`+text+`"`, "! "+text, "!!str "+text, "!own "+text, "!!merge "+text, "!!binary "+encoded)
	})
}

// mapping draws a map that has each key once, among merge keys and repeats of the last key.
func (y *trickyYAML) mapping(shape string, keys []string, value func(key string) string, depth int) string {
	return y.shared(shape, func() string {
		written := slices.Clone(keys)
		for depth < 2 && y.oneIn(4) {
			written = append(written, pick(y.t, "<<", "<<", "<<", keys[0]))
		}
		var fields []string
		for _, key := range rapid.Permutation(written).Draw(y.t, "order") {
			if key != "<<" {
				fields = append(fields, y.scalar(key+"Key", key)+": "+value(key))
				continue
			}
			field := y.scalar("mergeKey", key) + ": "
			sources := []string{y.mapping(shape, []string{pick(y.t, keys...)}, value, depth+1)}
			if y.oneIn(3) {
				sources = append(sources, y.mapping(shape, keys[:1], value, depth+1))
			}
			fields = append(fields, field+"["+strings.Join(sources, ", ")+"]")
		}
		return pick(y.t, "", "", "", "", "!!map ", "!own ") + "{" + strings.Join(fields, ", ") + "}"
	})
}

func (y *trickyYAML) container() string {
	return y.mapping("container", []string{"image", "name"}, func(key string) string {
		if key != "image" {
			return "c"
		}
		y.images++
		return y.scalar("image", fmt.Sprint("app-", y.images))
	}, 0)
}

func (y *trickyYAML) object(level int) string {
	keys := []string{"spec", "metadata"}
	if level == 0 || !y.oneIn(3) {
		keys = append(keys, "kind", "apiVersion")
	}
	if level < 2 && y.oneIn(3) {
		keys = append(keys, "items")
	}
	return y.mapping("object", keys, func(key string) string {
		switch key {
		case "apiVersion":
			return "v1"
		case "kind":
			return y.scalar("kind", pick(y.t, "Pod", "Pod", "Pod", "Pod", "List", "PodList"))
		case "items":
			return "[" + pick(y.t, "", "", "", "null, ") + y.object(level+1) + "]"
		case "spec":
			return y.mapping("spec", []string{"containers"}, func(string) string { return "[" + y.container() + "]" }, 1)
		}
		return "{name: p}"
	}, 1)
}

// podImages lists the images of the Pods in an object. opens says whose items are taken in its place.
func podImages(object any, inheritedKind string, opens func(kind string) bool) (images []string) {
	kind := testkit.Get[string](object, "kind")
	if kind == "" {
		kind = inheritedKind
	}
	if items := testkit.Get[[]any](object, "items"); items != nil && opens(kind) {
		for _, item := range items {
			images = append(images, podImages(item, strings.TrimSuffix(kind, "List"), opens)...)
		}
		return images
	}
	// The API server takes no object without a name.
	if kind != "Pod" || testkit.Get[string](object, "metadata", "name") == "" {
		return nil
	}
	for _, container := range testkit.Get[[]any](object, "spec", "containers") {
		if image := testkit.Get[string](container, "image"); image != "" {
			images = append(images, image)
		}
	}
	return images
}

// kubectlImages is empty for a text that kubectl refuses.
func kubectlImages(text []byte) []string {
	var object any
	if yaml.Unmarshal(text, &object) != nil {
		return nil
	}
	return podImages(object, "", func(string) bool { return true })
}

// kustomizeImages lists what kyaml reads, and what kubectl reads in the YAML that kustomize then prints.
func kustomizeImages(text []byte) (images []string) {
	nodes, err := kio.FromBytes(text)
	if err != nil {
		return nil
	}
	for _, node := range nodes {
		var object any
		asJSON, err := node.MarshalJSON()
		if err != nil || json.Unmarshal(asJSON, &object) != nil {
			return nil
		}
		printed, err := yaml.JSONToYAML(asJSON)
		if err != nil {
			return nil
		}
		isList := func(kind string) bool { return strings.HasSuffix(kind, "List") }
		images = slices.Concat(images, podImages(object, "", isList), kubectlImages(printed))
	}
	return images
}

func TestEveryImageThatADeployerReadsIsSeenOrRefused(t *testing.T) {
	outcomes := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		drawn := trickyYAML{t: t, anchors: map[string][]string{}}
		input := "---\n" + drawn.object(0) + "\n"
		policyText := pick(t, "", `images: [{match: "*", tag: "2"}]`)
		result, output := apply(t, policyText, input, Options{Keep: Images})
		if output == "" {
			if refusal := result.Findings[0]; refusal.Check == report.Syntax && !strings.Contains(refusal.Message, "key") {
				t.Fatalf("the refusal %q names no form in\n%s", refusal.Message, input)
			}
			outcomes["refused"]++
			return
		}
		seen := result.Images.References()
		byKubectl, byKustomize := kubectlImages([]byte(output)), kustomizeImages([]byte(output))
		for _, image := range slices.Concat(byKubectl, byKustomize) {
			if !slices.Contains(seen, image) {
				t.Fatalf("pinfloat sees %v, kubectl %v and kustomize %v in\n%s", seen, byKubectl, byKustomize, output)
			}
		}
		for _, form := range []string{"<<", "*", "!!binary", "items"} {
			if byKubectl != nil && byKustomize != nil && strings.Contains(input, form) {
				outcomes["seen with "+form]++
			}
		}
	})
	if t.Log(outcomes); len(outcomes) != 5 {
		t.Error("not every form was both drawn and deployed")
	}
}
