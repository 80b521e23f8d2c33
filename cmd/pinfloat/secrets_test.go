package main

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/styles"
)

type (
	object = styles.Object
	list   = styles.List
)

const marker = "xyzzy"

// planter makes manifests with the marker in every value that is not a reference, a name or a count.
type planter struct {
	t         *rapid.T
	reference string
	// isFaulty puts the marker also where one of those belongs.
	isFaulty bool
}

func (p planter) secret() string {
	return rapid.SampledFrom([]string{
		marker, marker + "!", "name: " + marker, "a\nname: " + marker + "\n", "-p" + marker, "me:" + marker, "https://me:" + marker + "@db.example/x",
	}).Draw(p.t, "secret")
}

// beside puts a secret next to a reference, in one value.
func (p planter) beside() string {
	return rapid.SampledFrom([]string{
		"copy -u me:" + marker + " " + p.reference, p.reference + "," + marker, marker + "=" + p.reference,
		"name: " + marker + "\nimage: " + p.reference + "\nkind: " + marker + "\n", "image: " + p.reference + " # " + marker + "\n",
	}).Draw(p.t, "beside")
}

// or returns the right value for a field, or in faulty manifests maybe one that is no reference and no count.
func (p planter) or(right any) any {
	if !p.isFaulty {
		return right
	}
	return rapid.SampledFrom([]any{
		right, marker + "!", strings.ToUpper(marker), "me:" + marker + "@" + p.reference, "me:" + marker + "@r.example:5000", "a b " + marker,
	}).Draw(p.t, "wrong")
}

func (p planter) shuffled(o object) object { return rapid.Permutation(o).Draw(p.t, "order") }

// lookalikes has the keys of safe fields, in a map where keys mean nothing.
func (p planter) lookalikes() object {
	return p.shuffled(object{{"name", p.secret()}, {"image", marker}, {"kind", p.secret()}, {"replicas", p.secret()}, {"config", p.beside()}})
}

func (p planter) container() object {
	variable := func(name string, value any) object { return object{{"name", name}, {"value", value}} }
	return p.shuffled(object{
		{"name", "c"}, {"image", p.or(p.reference)}, {"imagePullPolicy", p.or("Never")}, {"workingDir", p.secret()},
		{"args", list{p.secret(), p.reference, p.beside(), "--side=" + p.reference}},
		{"env", list{variable("A", p.secret()), variable("SIDE_IMAGE", p.or(p.reference)), variable("B", p.beside()), variable("REPO", "r.example/x"), variable("TAG", "1"), variable("PULL", p.or(""))}},
	})
}

func (p planter) object() object {
	metadata := object{{"name", "x"}, {"labels", p.lookalikes()}, {"annotations", p.lookalikes()}}
	container := p.container()
	template := object{
		{"metadata", object{{"annotations", object{{"pinfloat.dev/digests", p.secret()}}}}},
		{"spec", p.shuffled(object{{"restartPolicy", p.or("Never")}, {"hostname", p.secret()}, {"containers", list{container, container, p.container()}}})},
	}
	typed := func(apiVersion, kind, key string, value any) object {
		return object{{"apiVersion", apiVersion}, {"kind", kind}, {"metadata", metadata}, {key, value}}
	}
	secret := typed("v1", "Secret", "stringData", append(p.lookalikes(), styles.Member{Key: "pull", Value: "r.example/" + marker + ":1"}))
	workload := typed("apps/v1", "Deployment", "spec", object{{"template", template}})
	return rapid.SampledFrom([]object{
		workload, secret,
		typed("batch/v1", "Job", "spec", object{{"backoffLimit", p.or(styles.Raw("1"))}, {"template", template}}),
		typed("v1", "ConfigMap", "data", p.lookalikes()),
		typed("x.example/v1", "Widget", "spec", p.shuffled(object{{"image", p.reference}, {"name", p.secret()}, {"login", object{{"name", p.secret()}, {"namespace", p.secret()}}}})),
		typed("template.openshift.io/v1", "Template", "objects", list{secret, workload}),
		{{"apiVersion", "v1"}, {"kind", "List"}, {"items", list{secret, workload}}},
	}).Draw(p.t, "object")
}

func TestNoCommandShowsAValueThatIsNotKnownToBeSafe(t *testing.T) {
	registry := testkit.NewRegistry(t, false, nil)
	folder := t.TempDir()
	t.Setenv("HOME", folder)
	registry.Push(t, "app:1")
	registry.Push(t, "app:2")
	registry.Push(t, "x:2")
	reportFile := filepath.Join(folder, "report.json")
	rules := testkit.WriteFile(t, folder, "rules.yaml", `
images: [{match: "*", tag: "2", rollOnChange: true, resolve: live}]
mirrors: [{from: r.example, to: "`+registry.Host+`"}, {from: docker.io, to: "`+registry.Host+`"}]
discover: [env, args, configMaps]
checks: {label-valid: note, image-unreached: note}
locations:
  - env: "*_IMAGE"
  - env: {repository: REPO, tag: TAG, pullPolicy: PULL}
  - {select: {kind: Widget}, path: spec.image}
  - {select: {kind: Template}, podSpec: "objects[].spec.template.spec"}
`)
	probes := testkit.WriteFile(t, folder, "probes.yaml", `
locations: [{path: stringData.pull}, {path: "objects[].stringData.pull"}]
require:
  - {path: "*.**.*", equals: x}
  - {path: "*.**.args[]", equals: x}
  - {expr: "object.metadata[object.metadata.labels.name] == 1"}
  - {expr: "int(object.metadata.labels.name) == 1"}
`)
	var all strings.Builder
	rapid.Check(t, func(r *rapid.T) {
		p := planter{r, "r.example/app:1", rapid.Bool().Draw(r, "faulty")}
		input := styles.Print(r, []object{p.object(), p.object()})
		input = strings.NewReplacer("# note", "# "+marker, "# between", "# name: "+marker).Replace(input)
		commands := []string{"init"}
		for _, command := range []string{"", "diff", "images", "images -o json", "images -o list", "lock", "verify", "check", "check -o json", "check -o sarif", "check -o github"} {
			command += " -v --report " + reportFile + " -p " + rules
			commands = append(commands, command, command+" -p "+probes)
		}
		for _, command := range commands {
			var stdout, stderr bytes.Buffer
			s := &session{stdin: strings.NewReader(input), stdout: &stdout, stderr: &stderr}
			testkit.WriteFile(t, folder, "report.json", "")
			if code := s.execute(rootCommand(s), strings.Fields(command)); code > exitManifests {
				r.Fatalf("%s: exit %d: %s", command, code, &stderr)
			}
			shown := stderr.String() + testkit.ReadFile(t, reportFile)
			if isFilter := strings.HasPrefix(command, " "); !isFilter {
				shown += stdout.String()
			}
			for line := range strings.Lines(shown) {
				if strings.Contains(strings.ToLower(line), marker) {
					r.Fatalf("pinfloat %s shows\n%s\nof\n%s", command, line, input)
				}
			}
			if all.Len() < 1<<26 {
				all.WriteString(shown)
			}
		}
	})
	for _, want := range []string{"\n+spec.", "\n+    ", "changed: ", "[image-valid]", "[job-spec]", "[pull-policy]", "[require]", "[label-valid]", "(withheld)"} {
		if !strings.Contains(all.String(), want) {
			t.Errorf("no command printed %q, so that kind of output went untested", want)
		}
	}
}
