package render_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/distribution/reference"
	"pgregory.net/rapid"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/styles"
	"github.com/pinfloat/pinfloat/pkg/render"
)

// image is a reference in the tests' own terms.
type image struct{ name, tag, digest string }

func (i image) String() string {
	return strings.TrimSuffix(i.name+":"+i.tag+"@"+i.digest, "@")
}

func oneOf[V any](t *rapid.T, label string, values ...V) V {
	return rapid.SampledFrom(values).Draw(t, label)
}

// form is one kind of location: how a chart writes an image there, and how its reader takes it out.
type form struct {
	location  string
	container object
	spec      object
	read      func(container, spec map[string]any) string
}

func wholeForms(ref string) map[string]form {
	between := func(text, before, after string) string {
		_, rest, _ := strings.Cut(text, before)
		inside, _, _ := strings.Cut(rest, after)
		return inside
	}
	firstItem := func(data any, key string) any { return testkit.Get[[]any](data, key)[0] }
	return map[string]form{
		"env": {"env: SIDE", object{{"env", list{object{{"name", "SIDE"}, {"value", ref}}}}}, nil,
			func(c, _ map[string]any) string { return testkit.Get[string](firstItem(c, "env"), "value") }},
		"arg": {"arg: --side", object{{"args", list{"--side=" + ref}}}, nil,
			func(c, _ map[string]any) string { return between(testkit.Get[string](firstItem(c, "args")), "=", " ") }},
		"path": {"path: spec.side", nil, object{{"side", ref}},
			func(_, spec map[string]any) string { return testkit.Get[string](spec, "side") }},
		"containers": {`containers: "spec.steps[]"`, nil, object{{"steps", list{object{{"image", ref}}}}},
			func(_, spec map[string]any) string { return testkit.Get[string](firstItem(spec, "steps"), "image") }},
		"podSpec": {"podSpec: spec.pod", nil, object{{"pod", object{{"containers", list{object{{"image", ref}}}}}}},
			func(_, spec map[string]any) string {
				return testkit.Get[string](firstItem(spec["pod"], "containers"), "image")
			}},
		"text": {"text: spec.config", nil, object{{"config", "firstImage: " + ref + "\nsideImage: " + ref + " then\n"}},
			func(_, spec map[string]any) string {
				return between(testkit.Get[string](spec, "config"), "sideImage: ", " ")
			}},
	}
}

// drawParts splits an image as some chart might. A part with an empty value may be left out of the manifest.
func drawParts(t *rapid.T, written image) map[string]string {
	segments := strings.Split(written.name, "/")
	keys := oneOf(t, "name parts", []string{"repository"}, []string{"image"}, []string{"registry", "repository"},
		[]string{"repository", "image"}, []string{"registry", "repository", "image"})
	keys = keys[max(len(keys)-len(segments), 0):]
	parts := map[string]string{}
	for i, key := range keys {
		count := len(segments)
		if later := len(keys) - i - 1; later > 0 {
			count = rapid.IntRange(1, len(segments)-later).Draw(t, "segments")
		}
		parts[key] = strings.Join(segments[:count], "/")
		segments = segments[count:]
	}
	tagKey := oneOf(t, "tag's place", "tag", "tag", keys[len(keys)-1])
	parts[tagKey] = strings.TrimPrefix(parts[tagKey]+":"+written.tag, ":")
	if rapid.Bool().Draw(t, "digest part") {
		parts["digest"] = written.digest
	} else if written.digest != "" {
		parts[tagKey] += "@" + written.digest
	}
	return parts
}

// joinParts is what a program does with the parts that it is given.
func joinParts(part func(key string) string) string {
	name := slices.DeleteFunc([]string{part("registry"), part("repository"), part("image")}, func(piece string) bool { return piece == "" })
	ref := strings.Join(name, "/")
	if tag := part("tag"); tag != "" {
		ref += ":" + tag
	}
	if digest := part("digest"); digest != "" {
		ref += "@" + digest
	}
	return ref
}

func partForms(t *rapid.T, written image) map[string]form {
	parts := drawParts(t, written)
	var variables list
	var fields object
	var names, paths []string
	for _, key := range []string{"registry", "repository", "image", "tag", "digest"} {
		value, isNamed := parts[key]
		if !isNamed {
			continue
		}
		names = append(names, key+": "+key)
		paths = append(paths, key+": spec."+key)
		if value != "" || rapid.Bool().Draw(t, "empty part is written") {
			variables = append(variables, object{{"name", key}, {"value", value}})
			fields = append(fields, member{key, value})
		}
	}
	readVariables := func(container, _ map[string]any) string {
		values := map[string]string{}
		for _, variable := range testkit.Get[[]any](container, "env") {
			values[testkit.Get[string](variable, "name")] = testkit.Get[string](variable, "value")
		}
		return joinParts(func(key string) string { return values[key] })
	}
	readFields := func(_, spec map[string]any) string {
		return joinParts(func(key string) string { return testkit.Get[string](spec, key) })
	}
	return map[string]form{
		"env in parts":  {"env: {" + strings.Join(names, ", ") + "}", object{{"env", variables}}, nil, readVariables},
		"path in parts": {"path: {" + strings.Join(paths, ", ") + "}", nil, fields, readFields},
	}
}

func normalised(t *rapid.T, ref string) string {
	named, err := reference.ParseNormalizedNamed(ref)
	if err != nil {
		t.Fatalf("%q: %v", ref, err)
	}
	return named.String()
}

// drawRewrite returns a policy, and what it makes of written.
func drawRewrite(t *rapid.T, written image) (policy string, want image) {
	repository := oneOf(t, "repository", "", "", "other", "vendor/other", "n.example/other", "n.example/a/b/other")
	tag := oneOf(t, "tag", "", "2")
	want = image{cmp.Or(repository, written.name), cmp.Or(tag, written.tag), oneOf(t, "digest", "", testkit.Digest("b"))}
	policy = fmt.Sprintf("images: [{match: '*', select: {name: side}, mode: %s, repository: %s, tag: %s, digest: %q}]\n",
		map[bool]string{true: "float", false: "pin"}[want.digest == ""], cmp.Or(repository, "null"), cmp.Or(tag, "null"), want.digest)
	full := normalised(t, want.name)
	segments := strings.Split(full, "/")
	if length := rapid.IntRange(0, len(segments)-1).Draw(t, "mirrored segments"); length > 0 {
		from := strings.Join(segments[:length], "/")
		to := oneOf(t, "mirror", "m.example", "m.example/cache", "m.example:5000/a/b")
		policy += fmt.Sprintf("mirrors: [{from: %q, to: %q}]\n", from, to)
		want.name = to + strings.TrimPrefix(full, from)
	}
	return policy, want
}

func TestEveryFormReadsBackAsDecided(t *testing.T) {
	passed := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		written := image{oneOf(t, "name", "shop", "team/shop", "q.example/shop", "q.example/team/shop", "q.example/a/b/shop"), "1", oneOf(t, "digest", "", testkit.Digest("a"))}
		forms := wholeForms(written.String())
		if rapid.IntRange(0, 2).Draw(t, "in parts") > 0 {
			forms = partForms(t, written)
		}
		name := oneOf(t, "form", slices.Sorted(maps.Keys(forms))...)
		f := forms[name]
		rules, want := drawRewrite(t, written)
		policy, err := render.ParsePolicy("policy", []byte(rules+"locations: [{"+f.location+"}]"))
		if err != nil {
			t.Fatal(err)
		}
		container := append(object{{"image", "auto"}}, f.container...)
		spec := append(object{{"containers", list{container}}}, f.spec...)
		input := styles.Print(t, []object{{{"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", object{{"name", "side"}}}, {"spec", spec}}})

		out, result, err := render.Filter(t.Context(), strings.NewReader(input), render.Options{Policy: policy})
		if errors.Is(err, render.ErrFindings) && strings.HasSuffix(name, "in parts") {
			message := result.Findings[0].Message
			if strings.Contains(message, "too few segments") || strings.Contains(message, "names no") {
				return
			}
		}
		if err != nil {
			t.Fatalf("%v %v\n%s", err, result.Findings, input)
		}
		documents, err := testkit.Documents(out)
		if err != nil {
			t.Fatal(err)
		}
		gotSpec := testkit.Get[map[string]any](documents[0], "spec")
		got := f.read(testkit.Get[map[string]any](testkit.Get[[]any](gotSpec, "containers")[0]), gotSpec)
		if normalised(t, got) != normalised(t, want.String()) {
			t.Fatalf("got %s, want %s, from\n%s%s\nas\n%s", got, want, rules, input, out)
		}
		passed[name]++
	})
	if len(passed) != 8 {
		t.Errorf("not every form was written: %v", passed)
	}
}
