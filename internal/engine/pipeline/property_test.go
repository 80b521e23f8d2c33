package pipeline

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pinfloat/pinfloat/internal/engine/diff"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/testkit/styles"
	"github.com/pinfloat/pinfloat/pkg/report"
)

type (
	mapping = styles.Object
	list    = styles.List
)

const everyKindOfEntry = `
images: [{match: app, tag: "2"}, {match: gone}]
locations: [{env: {repository: REPO, tag: TAG}}]
jobs: [{select: {container: main}, backoffLimit: 1}]
require:
  - {path: metadata.labels, severity: warn}
  - {expr: "lookup('Job', object.metadata.name).hasValue() && objects.size() > 3", severity: warn}
`

func pick[V any](t *rapid.T, values ...V) V { return rapid.SampledFrom(values).Draw(t, "value") }

func drawItem(t *rapid.T) any {
	container := mapping{
		{"name", pick(t, "main", "side")},
		{"image", pick(t, "app:1", "app:1", "app:1", "other")},
		{"args", list{pick(t, "plain", "a\n- b\nitems:\n", "- c")}},
		{"env", list{mapping{{"name", "REPO"}, {"value", "app"}}}},
	}
	spec := mapping{{"template", mapping{{"spec", mapping{{"restartPolicy", "Never"}, {"containers", list{container}}}}}}}
	kind := pick(t, [2]string{"apps/v1", "Deployment"}, [2]string{"batch/v1", "Job"}, [2]string{"v1", "Secret"})
	item := mapping{{"apiVersion", kind[0]}, {"kind", kind[1]}, {"metadata", mapping{{"name", pick(t, "a", "b")}}}, {"spec", spec}}
	return pick[any](t, item, item, item, item, item[2:], styles.Raw("~"), mapping{{"apiVersion", "v1"}, {"kind", "List"}, {"items", list{item}}})
}

func drawList(t *rapid.T) mapping {
	return rapid.Permutation(mapping{
		{"apiVersion", "batch/v1"},
		{"kind", pick(t, "List", "JobList", "JobList", "ResourceList")},
		{"metadata", mapping{{"resourceVersion", "a"}}},
		{"items", list(rapid.SliceOfN(rapid.Custom(drawItem), 1, 3).Draw(t, "items"))},
	}).Draw(t, "order")
}

func TestAListGivesTheSameByItemAsWhole(t *testing.T) {
	ran := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		input := styles.Print(t, []mapping{drawList(t)})
		options := Options{Keep: Changes | Images}
		byItem, byItemOut := apply(t, everyKindOfEntry, input, options)
		unsplit := streams.NewInput("in", []byte(input))
		unsplit.Lists = nil
		whole, wholeOut := applyTo(t, everyKindOfEntry, unsplit, options)
		if whole.SplitLists != 0 {
			t.Fatal("the List was split both times")
		}
		if byItemOut != wholeOut {
			t.Fatalf("by item\n%s\nwhole\n%s", byItemOut, wholeOut)
		}
		// Each run loads the policy itself, and its compiled patterns never compare as equal.
		for _, result := range []*Result{byItem, whole} {
			for i := range result.Images.Final {
				result.Images.Final[i].Policy = nil
			}
		}
		for name, pair := range map[string][2]any{
			"report": {byItem.Report, whole.Report}, "images": {byItem.Images, whole.Images}, "diff": {diff.Files(byItem.Edited), diff.Files(whole.Edited)},
		} {
			if !reflect.DeepEqual(pair[0], pair[1]) {
				t.Fatalf("the %s differs for\n%s\nby item %+v\nwhole %+v", name, input, pair[0], pair[1])
			}
		}
		switch {
		case wholeOut == "" || wholeOut == input:
		case byItem.SplitLists == 0:
			ran["whole"]++
		case strings.Contains(input, `"items":[`):
			ran["JSON by item"]++
		default:
			ran["YAML by item"]++
		}
	})
	if t.Log(ran); len(ran) != 3 {
		t.Error("not every way of reading made an edit")
	}
}

func TestSkippingCRDsAgreesWithTheFullParse(t *testing.T) {
	pieces := []string{
		"apiVersion: apiextensions.k8s.io/v1\n", "kind: CustomResourceDefinition\n", "metadata: {name: x}\n",
		"spec:\n  containers: [{image: app}]\n", "status: {}\n", "kind: Pod\napiVersion: v1\n", "\"kind\": Pod\n'apiVersion': v1\n",
		"<<: {kind: Pod, apiVersion: v1}\n", "status: {}\u2028kind: Pod\u0085apiVersion: v1\n", "status: 1\rkind: Pod\rapiVersion: v1\n",
		"note: \"\nspec:\n \"\n", "note: '\nkind: CustomResourceDefinition\n'\n", "# kind: CustomResourceDefinition\n", "? kind\n: Pod\n",
	}
	var skipped, parsed int
	rapid.Check(t, func(t *rapid.T) {
		lines := slices.Clone(pieces[:4])
		for _, extra := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 3).Draw(t, "extras") {
			lines = slices.Insert(lines, rapid.IntRange(0, len(lines)).Draw(t, "at"), extra)
		}
		input := strings.Join(lines, "")
		fastResult, fast := apply(t, retag, input, Options{})
		// This policy can read any kind, which turns off passing CRDs through unparsed.
		fullResult, full := apply(t, retag+"\nrequire: [{path: kind}]", input, Options{})
		isAmbiguous := strings.Contains(input, "<<") && fullResult.Has(report.Syntax)
		if fast != full || fast == "" && !isAmbiguous || fullResult.SkippedCRDs != 0 {
			t.Fatalf("%q gives %q, and fully parsed %q", input, fast, full)
		}
		skipped += fastResult.SkippedCRDs
		parsed += 1 - fastResult.SkippedCRDs
	})
	if skipped == 0 || parsed == 0 {
		t.Errorf("%d documents took the fast path, and %d did not", skipped, parsed)
	}
}
