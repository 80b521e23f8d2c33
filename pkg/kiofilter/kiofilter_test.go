package kiofilter_test

import (
	"bytes"
	"errors"
	"log"
	"os"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/kiofilter"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func ExampleFilter() {
	const manifest = `apiVersion: v1
kind: Pod
metadata:
  name: cache
spec:
  containers:
  - image: redis:7 # stays
`
	policy, err := render.ParsePolicy("policy", []byte(`images: [{match: redis, tag: "8"}]`))
	if err != nil {
		log.Fatal(err)
	}
	err = kio.Pipeline{
		Inputs:  []kio.Reader{&kio.ByteReader{Reader: strings.NewReader(manifest)}},
		Filters: []kio.Filter{kiofilter.Filter{Options: render.Options{Policy: policy}}},
		Outputs: []kio.Writer{kio.ByteWriter{Writer: os.Stdout}},
	}.Execute()
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// apiVersion: v1
	// kind: Pod
	// metadata:
	//   name: cache
	// spec:
	//   containers:
	//   - image: redis:8 # stays
	//     imagePullPolicy: Always
}

func retag() kiofilter.Filter {
	return kiofilter.Filter{Options: render.Options{Layers: []render.Layer{
		{Name: "policy", Text: []byte(`images: [{match: app, select: {name: web}, mode: keep, tag: "2"}]`)},
	}}}
}

const web = `# above the document

apiVersion: v1 # beside
kind: Pod
metadata:
  name: web
  annotations:
    script: |
      a
      ---
      b
spec:
  containers:
    # above the item
    - image: "app:1" # beside the image
      args: [yes, '0440']
# below
`

func TestAPipelineWritesEachFileBackWithItsComments(t *testing.T) {
	folder := t.TempDir()
	files := map[string]string{
		"a/two.yaml": strings.Replace(web, "name: web", "name: other", 1) + "---\n" + web,
		"one.json":   "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"Pod\",\n  \"metadata\": {\n    \"name\": \"web\"\n  },\n  \"spec\": {\n    \"containers\": [\n      {\n        \"image\": \"app:1\"\n      }\n    ]\n  }\n}\n",
	}
	for name, text := range files {
		testkit.WriteFile(t, folder, name, text)
	}
	var changes []report.Change
	filter := retag()
	filter.OnReport = func(r report.Report) { changes = r.Changes }
	// The writer finds each node's file, place and indentation by kyaml's annotations.
	onDisk := &kio.LocalPackageReadWriter{PackagePath: folder, PreserveSeqIndent: true, MatchFilesGlob: kio.MatchAll}
	testkit.Must(t, kio.Pipeline{Inputs: []kio.Reader{onDisk}, Filters: []kio.Filter{filter}, Outputs: []kio.Writer{onDisk}}.Execute())
	for name, text := range files {
		last := strings.LastIndex(text, "app:1")
		want := text[:last] + "app:2" + text[last+len("app:1"):]
		if got := testkit.ReadFile(t, folder+"/"+name); got != want {
			t.Errorf("%s became\n%s", name, got)
		}
	}
	if len(changes) != 2 || changes[0].File != "a/two.yaml" || changes[0].Line != 0 {
		t.Errorf("got the changes %+v", changes)
	}
}

const resourceList = `apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: prod
    annotations:
      internal.config.kubernetes.io/path: 'web.yaml'
      internal.config.kubernetes.io/index: '0'
  spec: &spec
    template:
      spec:
        containers:
        - image: app:1 # beside the image
        - image: db
          imagePullPolicy: IfNotPresent
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: other
  spec:
    <<: *spec
functionConfig:
  apiVersion: pinfloat.dev/v1
  kind: Policy
  metadata:
    name: p
  images: [{match: app, select: {name: web}, tag: "3"}, {match: gone}]
`

type answer struct {
	Items   []yaml.Node       `yaml:"items"`
	Results framework.Results `yaml:"results"`
}

func execute(t *testing.T, processor framework.ResourceListProcessor, input string) (text string, results framework.Results, err error) {
	t.Helper()
	var out bytes.Buffer
	err = framework.Execute(processor, &kio.ByteReadWriter{Reader: strings.NewReader(input), Writer: &out, KeepReaderAnnotations: true})
	var got answer
	testkit.Must(t, yaml.Unmarshal(out.Bytes(), &got))
	return out.String(), got.Results, err
}

func imagesIn(t *testing.T, list string) (images []string) {
	t.Helper()
	documents, err := testkit.Documents([]byte(list))
	testkit.Must(t, err)
	for _, item := range testkit.Get[[]any](documents[0], "items") {
		images = append(images, testkit.Get[string](testkit.Get[[]any](item, "spec", "template", "spec", "containers")[0], "image"))
	}
	return images
}

func TestInsideAProcessor(t *testing.T) {
	for _, c := range []struct {
		processor framework.ResourceListProcessor
		image     string
		results   int
	}{
		{framework.SimpleProcessor{Filter: retag()}, "app:2", 0},
		{retag(), "app:3", 3},
	} {
		out, results, err := execute(t, c.processor, resourceList)
		testkit.Must(t, err)
		if got := imagesIn(t, out); !reflect.DeepEqual(got, []string{c.image, "app:1"}) || len(results) != c.results {
			t.Errorf("got %v and %d results in\n%s", got, len(results), out)
		}
		for _, kept := range []string{c.image + " # beside the image", "internal.config.kubernetes.io/path: 'web.yaml'"} {
			if !strings.Contains(out, kept) {
				t.Errorf("%q is not in\n%s", kept, out)
			}
		}
	}
}

func TestAFindingFailsAProcessorAndKeepsItsItems(t *testing.T) {
	for _, processor := range []framework.ResourceListProcessor{framework.SimpleProcessor{Filter: retag()}, retag()} {
		out, _, err := execute(t, processor, strings.Replace(resourceList, "image: db", "image: 'db:'", 1))
		if !errors.Is(err, render.ErrFindings) || !strings.Contains(err.Error(), "has an empty tag") {
			t.Errorf("got %v", err)
		}
		if got := imagesIn(t, out); !reflect.DeepEqual(got, []string{"app:1", "app:1"}) {
			t.Errorf("got %v", got)
		}
	}
}

// The command writes its results without kyaml, so kyaml's types must read them whole.
func TestTheFunctionsResultsAreKyamls(t *testing.T) {
	out, _, err := render.Filter(t.Context(), strings.NewReader(resourceList), retag().Options)
	testkit.Must(t, err)
	list := yaml.MustParse(string(out))
	decoder := yaml.NewDecoder(strings.NewReader(list.Field("results").Value.MustString()))
	decoder.KnownFields(true)
	var got framework.Results
	testkit.Must(t, decoder.Decode(&got))

	_, want, err := execute(t, retag(), resourceList)
	testkit.Must(t, err)
	if len(got) != 2 || got[0].Severity != framework.Warning || got[0].ResourceRef.Namespace != "prod" || got.ExitCode() != 0 {
		t.Fatalf("got %v", got)
	}
	for i := range got {
		want[i].File = nil
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Errorf("the command gives %v, and the processor %v", got[i], want[i])
		}
	}
}
