package render_test

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/styles"
	"github.com/pinfloat/pinfloat/pkg/render"
)

type (
	object = styles.Object
	member = styles.Member
	list   = styles.List
	raw    = styles.Raw
)

func TestMain(m *testing.M) {
	styles.Seed(400)
	os.Exit(m.Run())
}

var propertyPolicy = `
images:
  - {match: "*", select: {container: kept}, mode: keep}
  - {match: app, tag: "2"}
  - {match: r.example/db, digest: ` + testkit.Digest("b") + `}
locations:
  - env: {repository: REPO, tag: TAG, digest: DIGEST}
  - text: spec.template.spec.containers[].args[]
jobs: [{ttlSecondsAfterFinished: 7d}]
`

// applyToData is propertyPolicy and the Job defaults, written over parsed data.
func applyToData(document any) {
	for _, item := range testkit.Get[[]any](document, "items") {
		applyToData(item)
	}
	spec := testkit.Get[map[string]any](document, "spec")
	if testkit.Get[string](document, "kind") == "Job" {
		if spec["parallelism"] == nil {
			spec["completions"], spec["parallelism"] = 1.0, 1.0
		}
		spec["ttlSecondsAfterFinished"] = 604800.0
	}
	for _, item := range testkit.Get[[]any](spec, "template", "spec", "containers") {
		container := testkit.Get[map[string]any](item)
		if container["name"] == "kept" {
			continue
		}
		switch image := testkit.Get[string](item, "image"); {
		case strings.HasPrefix(image, "app"):
			container["image"], container["imagePullPolicy"] = "app:2", "Always"
		case image == "r.example/db:1":
			container["image"], container["imagePullPolicy"] = image+"@"+testkit.Digest("b"), "IfNotPresent"
		}
		if env := testkit.Get[[]any](item, "env"); env != nil {
			container["env"] = append(env, map[string]any{"name": "DIGEST", "value": testkit.Digest("b")})
		}
		args := testkit.Get[[]any](item, "args")
		for i, arg := range args {
			args[i] = strings.ReplaceAll(testkit.Get[string](arg), "r.example/db:1", "r.example/db:1@"+testkit.Digest("b"))
		}
	}
}

func drawContainer(t *rapid.T) object {
	oneOf := func(values ...any) any { return rapid.SampledFrom(values).Draw(t, "value") }
	optional := rapid.Permutation(object{
		{"imagePullPolicy", oneOf("Never", "Always", "", raw("~"))},
		{"stdin", raw("yes")},
		{"args", list{oneOf("on", "0123", "it's \"é\"", "pull r.example/db:1\n---\nthen r.example/db:1 again\n", "r.example/db:1")}},
		{"env", list{object{{"name", "REPO"}, {"value", "r.example/db"}}, object{{"name", "NOTE"}, {"value", oneOf("app:1", "a\nb\n")}}}},
	}).Draw(t, "fields")
	fields := optional[:rapid.IntRange(0, len(optional)).Draw(t, "count")]
	fields = append(fields, member{"image", oneOf("app:1", "app:1@"+testkit.Digest("a"), "r.example/db:1", "other")})
	return append(object{{"name", oneOf("first", "kept")}}, rapid.Permutation(fields).Draw(t, "order")...)
}

func drawObject(t *rapid.T) object {
	containers := rapid.SliceOfN(rapid.Custom(drawContainer), 1, 2).Draw(t, "containers")
	// Twins that differ only in name invite aliases and merge keys across rules.
	twin := append(object{{"name", rapid.SampledFrom([]string{"first", "kept"}).Draw(t, "twin")}}, containers[0][1:]...)
	pod := object{{"restartPolicy", "Never"}, {"mode", raw("0440")}, {"containers", list{containers[0], twin, containers[len(containers)-1]}}}
	spec := object{{"template", object{{"spec", pod}}}}
	if rapid.Bool().Draw(t, "queue") {
		spec = append(spec, member{"parallelism", raw("4")})
	}
	kinds := [][2]string{{"apps/v1", "Deployment"}, {"batch/v1", "Job"}}
	kind := rapid.SampledFrom(kinds).Draw(t, "kind")
	return object{{"apiVersion", kind[0]}, {"kind", kind[1]}, {"metadata", object{{"name", "x"}}}, {"spec", spec}}
}

func drawDocument(t *rapid.T) object {
	o := drawObject(t)
	if rapid.IntRange(0, 3).Draw(t, "list") == 0 {
		return object{{"apiVersion", "v1"}, {"kind", "List"}, {"items", list{o, drawObject(t), o}}}
	}
	return o
}

func filter(t *rapid.T, policyText, input string) string {
	policy, err := render.ParsePolicy("policy", []byte(policyText))
	if err != nil {
		t.Fatal(err)
	}
	return filterWith(t, policy, input)
}

func filterWith(t *rapid.T, policy render.Policy, input string) string {
	out, result, err := render.Filter(t.Context(), strings.NewReader(input), render.Options{Policy: policy})
	if err != nil {
		t.Fatalf("%v %v\n%s", err, result.Findings, input)
	}
	return string(out)
}

func TestEveryStyleGivesWhatTheDataWould(t *testing.T) {
	// A line may change only if it has something to do with an edit.
	mayChange := regexp.MustCompile(`app|db|Never|Always|PullPolicy|""|''|[*{}\]|>]`)
	rapid.Check(t, func(t *rapid.T) {
		input := styles.Print(t, rapid.SliceOfN(rapid.Custom(drawDocument), 1, 2).Draw(t, "documents"))
		want, err := testkit.Documents([]byte(input))
		if err != nil {
			t.Fatalf("the generator wrote bad YAML: %v\n%s", err, input)
		}
		for _, document := range want {
			applyToData(document)
		}
		out := filter(t, propertyPolicy, input)
		if got, err := testkit.Documents([]byte(out)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v: input\n%s\noutput\n%s", err, input, out)
		}
		rest := out
		for line := range strings.Lines(input) {
			// A key may be added between a dash and the key that followed it.
			if line = strings.TrimLeft(line, "- "); !mayChange.MatchString(line) {
				var found bool
				if _, rest, found = strings.Cut(rest, line); !found {
					t.Fatalf("the line %q changed: input\n%s\noutput\n%s", line, input, out)
				}
			}
		}
		if strings.Contains(input, "\r") && strings.Count(input, "\n") > 2 && strings.Count(out, "\n") != strings.Count(out, "\r\n") {
			t.Fatalf("a line end changed: %q", out)
		}
		if again := filter(t, propertyPolicy, out); again != out {
			t.Fatalf("a second pass changed\n%s\ninto\n%s", out, again)
		}
		if same := filter(t, "exempt: [{from: jobs, reason: test}]", input); same != input {
			t.Fatalf("with nothing to change\n%s\nbecame\n%s", input, same)
		}
	})
}
