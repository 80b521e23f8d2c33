//go:build corpus

// Package corpus tests pinfloat on real rendered charts.
package corpus

import (
	"bytes"
	"io"
	"maps"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

type chart struct {
	name      string
	text      []byte
	documents []any
}

var readCharts = sync.OnceValues(func() (all []chart, err error) {
	err = testkit.EachChart(func(name string, r io.Reader) (err error) {
		c := chart{name: name}
		if c.text, err = io.ReadAll(r); err == nil {
			c.documents, err = testkit.Documents(c.text)
		}
		all = append(all, c)
		return err
	})
	return all, err
})

func charts(t *testing.T) []chart {
	t.Helper()
	t.Parallel()
	all, err := readCharts()
	if err != nil || len(all) == 0 {
		t.Fatalf("no charts: %v", err)
	}
	return all
}

func (c chart) run(t *testing.T, policyText string, text []byte, options pipeline.Options) ([]byte, *pipeline.Result) {
	t.Helper()
	return runOn(t, policyText, []streams.Input{streams.NewInput(c.name, text)}, options)
}

func runOn(t *testing.T, policyText string, inputs []streams.Input, options pipeline.Options) ([]byte, *pipeline.Result) {
	t.Helper()
	layer, err := policy.ParseLayer("policy", []byte(policyText))
	testkit.Must(t, err)
	options.Policy, err = policy.Build(layer)
	testkit.Must(t, err)
	result, err := pipeline.Run(t.Context(), inputs, options)
	testkit.Must(t, err)
	if result.Failed(false) {
		t.Fatalf("%s: %v", inputs[0].Name, result.Findings)
	}
	var out bytes.Buffer
	testkit.Must(t, streams.Write(&out, inputs, result.Edited))
	return out.Bytes(), result
}

// rewrite applies a policy, wants a second pass to change nothing, and returns the result as Kubernetes reads it.
func (c chart) rewrite(t *testing.T, policyText string) []any {
	t.Helper()
	out, _ := c.run(t, policyText, c.text, pipeline.Options{})
	if again, _ := c.run(t, policyText, out, pipeline.Options{}); !bytes.Equal(again, out) {
		t.Errorf("%s: a second pass changes it", c.name)
	}
	documents, err := testkit.Documents(out)
	testkit.Must(t, err)
	return documents
}

// compare calls visit for each pair of leaves, and for any two values of different shape.
func compare(path string, before, after any, visit func(path string, before, after any)) {
	oldFields, newFields := testkit.Get[map[string]any](before), testkit.Get[map[string]any](after)
	oldItems, newItems := testkit.Get[[]any](before), testkit.Get[[]any](after)
	switch {
	case oldFields != nil && newFields != nil:
		if kind := testkit.Get[string](before, "kind"); kind != "" && oldFields["metadata"] != nil {
			path = kind
		}
		keys := maps.Clone(oldFields)
		maps.Copy(keys, newFields)
		for key := range keys {
			compare(path+"."+key, oldFields[key], newFields[key], visit)
		}
	case oldItems != nil && len(oldItems) == len(newItems):
		for i := range oldItems {
			compare(path+"[]", oldItems[i], newItems[i], visit)
		}
	default:
		visit(path, before, after)
	}
}

const noJobDefaults = "exempt: [{from: jobs, reason: test}]\n"

func TestDefaultPolicyPassesParsedOrNot(t *testing.T) {
	all := charts(t)
	for _, c := range all {
		fast, fastResult := c.run(t, "", c.text, pipeline.Options{})
		full, fullResult := c.run(t, "", c.text, pipeline.Options{Purpose: pipeline.ToCheck, Host: pipeline.Helm4, Empty: pipeline.AllowEmpty})
		if !bytes.Equal(fast, full) || !reflect.DeepEqual(fastResult.Report, fullResult.Report) {
			t.Errorf("%s: leaving CRDs unparsed changes the result", c.name)
		}
	}
	t.Logf("%d charts", len(all))
}

func TestNothingToChangeChangesNoByte(t *testing.T) {
	for _, c := range charts(t) {
		if out, _ := c.run(t, noJobDefaults, c.text, pipeline.Options{}); !bytes.Equal(out, c.text) {
			t.Errorf("%s changed", c.name)
		}
	}
}

func TestFloatingChangesOnlyImagesPullPoliciesAndJobDefaults(t *testing.T) {
	jobDefault := regexp.MustCompile(`^(Job|CronJob.spec.jobTemplate).spec.(completions|parallelism)$|^Job.spec.ttlSecondsAfterFinished$`)
	containerPull := regexp.MustCompile(`^(Pod|Deployment|StatefulSet|DaemonSet|Job|CronJob)\..*ontainers\[\].imagePullPolicy$`)
	// The second rule is for images that have only a digest.
	const floatAll = `{images: [{match: "**:*"}, {match: "*", tag: floated}], discover: []}`
	changed := 0
	for _, c := range charts(t) {
		compare("", c.documents, c.rewrite(t, floatAll), func(path string, before, after any) {
			old, _, _ := strings.Cut(testkit.Get[string](before), "@")
			switch {
			// Istio's gateways have the image auto, which is left alone.
			case containerPull.MatchString(path) && after != "Always" && !strings.HasPrefix(c.name, "istio--"):
				t.Errorf("%s: %s is %v", c.name, path, after)
			case reflect.DeepEqual(before, after):
			case strings.HasSuffix(path, ".image") && (after == old || after == old+":floated"), strings.HasSuffix(path, ".imagePullPolicy") && after == "Always", jobDefault.MatchString(path) && before == nil:
				changed++
			default:
				t.Errorf("%s: %s changed from %v to %v", c.name, path, before, after)
			}
		})
	}
	t.Logf("%d values changed", changed)
}
