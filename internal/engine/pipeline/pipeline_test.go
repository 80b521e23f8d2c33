package pipeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/styles"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

func TestMain(m *testing.M) {
	styles.Seed(400)
	os.Exit(m.Run())
}

type fataler interface {
	Fatal(...any)
	Context() context.Context
}

// apply returns a run's result, and its output if it did not fail.
func apply(t fataler, policyText, input string, options Options) (*Result, string) {
	return applyTo(t, policyText, streams.NewInput("in", []byte(input)), options)
}

func applyTo(t fataler, policyText string, input streams.Input, options Options) (*Result, string) {
	layer, err := policy.ParseLayer("policy", []byte(policyText))
	if err == nil {
		options.Policy, err = policy.Build(layer)
	}
	if err != nil {
		t.Fatal(err)
	}
	inputs := []streams.Input{input}
	result, err := Run(t.Context(), inputs, options)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if !result.Failed(false) {
		if err := streams.Write(&out, inputs, result.Edited); err != nil {
			t.Fatal(err)
		}
	}
	return result, out.String()
}

func checksOf(result *Result) string {
	var ids []string
	for _, f := range result.Findings {
		ids = append(ids, fmt.Sprintf("%s:%d", f.Check, f.Line))
	}
	return strings.Join(ids, " ")
}

const (
	retag    = `images: [{match: app, mode: keep, tag: "2"}]`
	pod      = `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{image: "app:1"}]}}`
	jsonPod  = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p"},"spec":{"containers":[{"image":"app:1"}]}}`
	listHead = "apiVersion: v1\nkind: List\nitems:\n"
)

func TestHowAListIsRead(t *testing.T) {
	for _, c := range []struct {
		name, input string
		split       int
		retagged    int
		findings    string
	}{
		{"as kubectl writes YAML", "apiVersion: v1\nitems:\n- " + pod + "\n- " + pod + "\nkind: List\nmetadata: {resourceVersion: ''}\n", 1, 2, ""},
		{"as kubectl writes JSON", `{"apiVersion":"v1","items":[` + jsonPod + ",\n" + jsonPod + `],"kind":"List"}`, 1, 2, ""},
		{"indented, with comments", listHead + "  # a\n  - " + pod + "\n# b\n\n  -\n    " + pod, 1, 2, ""},
		{"typed", "apiVersion: v1\nkind: PodList\nitems:\n- {metadata: {name: p}, spec: {containers: [{image: 'app:1'}]}}\n", 1, 1, ""},
		{"an anchor inside one item", listHead + "- &a " + pod + "\n- " + pod + "\n", 1, 2, ""},
		{"a shared anchor", listHead + "- &a " + pod + "\n- *a\n", 0, 1, ""},
		{"a dash inside quotes", listHead + "- {apiVersion: v1, kind: X, metadata: {name: x}, a: '\n- " + pod + "\n- '}\n", 0, 0, ""},
		{"the key inside quotes", "apiVersion: v1\nkind: List\na: '\nitems:\n- " + pod + "\nb: '\n", 0, 0, ""},
		{"the key twice", listHead + "- " + pod + "\n'items': []\n", 0, 0, "yaml-syntax:3"},
		{"in brackets", listHead + "  [" + pod + "]\n", 0, 1, ""},
		{"no list", "apiVersion: x.example/v1\nkind: Menu\nmetadata: {name: m}\nitems:\n- soup\n", 0, 0, ""},
		{"a broken item", listHead + "- " + pod + "\n- a: b: c\n", 0, 0, "yaml-syntax:5"},
		{"an item's line", listHead + "- " + pod + "\n\n- {kind: Pod}\n", 1, 0, "object-identity:6"},
	} {
		result, out := apply(t, retag, c.input, Options{})
		if result.SplitLists != c.split || strings.Count(out, "app:2") != c.retagged || checksOf(result) != c.findings {
			t.Errorf("%s: %d Lists were split, with findings %q and output\n%s", c.name, result.SplitLists, checksOf(result), out)
		}
	}
}

func TestTheSizeLimitIsOnEachItem(t *testing.T) {
	item := func(size int) string {
		return "- apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: c}\n  data: |\n    " + strings.Repeat("x", size) + "\n"
	}
	large := listHead + strings.Repeat(item(yamledit.MaxDocumentBytes/4), 4)
	for name, c := range map[string]struct{ input, findings string }{
		"a large List":   {large + "- " + pod, ""},
		"a large item":   {listHead + "- " + pod + "\n" + item(yamledit.MaxDocumentBytes), "input-limit:5"},
		"a shared value": {large + "- &a " + pod + "\n- *a", "yaml-syntax:25 input-limit:1"},
	} {
		result, out := apply(t, retag, c.input, Options{})
		if checksOf(result) != c.findings || strings.HasSuffix(out, `"app:2"}]}}`) != (c.findings == "") {
			t.Errorf("%s: got %q", name, checksOf(result))
		}
	}
}

// rounds records the requests of each round, and has a digest for everything.
type rounds [][]lookup.Request

func (r *rounds) Answer(_ context.Context, requests []lookup.Request) ([]lookup.Answer, error) {
	*r = append(*r, requests)
	return slices.Repeat([]lookup.Answer{{Digest: testkit.Digest("a")}}, len(requests)), nil
}

func TestAllTasksAskInOneRound(t *testing.T) {
	var asked rounds
	resolver := &lookups.Resolver{Connect: func([]lookup.Host) (lookup.Registry, error) { return &asked, nil }}
	other := strings.ReplaceAll(pod, "app", "other")
	input := pod + "\n---\n" + listHead + "- &a " + other + "\n- *a\n---\n" + listHead + "- " + pod
	result, out := apply(t, "images: [{match: '*', mode: pin, resolve: live}]", input, Options{Resolver: resolver, Keep: Changes})
	if got := fmt.Sprint(asked); got != "[[{digest docker.io/library/app:1 <nil>} {digest docker.io/library/other:1 <nil>}]]" {
		t.Errorf("asked %s", got)
	}
	if strings.Count(out, testkit.Digest("a")) != 3 || len(result.Changes) != 8 {
		t.Errorf("got %d changes in\n%s", len(result.Changes), out)
	}
}

func TestACancelledRunHasNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := Run(ctx, []streams.Input{streams.NewInput("in", []byte(pod))}, Options{Policy: &policy.Policy{}})
	if result != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestAliasesThatExpressionsRead(t *testing.T) {
	const head = "---\napiVersion: x.example/v1\nkind: X\nmetadata: {name: x}\n"
	var keys []string
	for i := range 200 {
		keys = append(keys, fmt.Sprintf("k%d: v", i))
	}
	anchor := head + "a: &a {none: null, " + strings.Join(keys, ", ") + "}\n"
	for use, findings := range map[string]string{"*a": "", "{<<: *a, own: v}": "input-limit:0"} {
		input := strings.Repeat(anchor+"b: ["+strings.Repeat(use+", ", 500)+"]\n", 7)
		result, _ := apply(t, `require: [{expr: "objects.all(o, o.b[499].k199 == 'v' && !has(o.b[0].none))"}]`, input, Options{})
		if checksOf(result) != findings {
			t.Errorf("%s: got %v", use, result.Findings)
		}
	}
}
