package checks

import (
	"testing"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/internal/testkit/objects"
)

func TestChecksOfOneObject(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\n"
	for _, c := range []struct{ policy, object, want string }{
		{"", pod + "metadata: {name: p}", ""},
		{"", pod + "metadata: {generateName: p-}", ""},
		{"", pod + "metadata: {}", "object-identity"},
		{"", pod + "metadata: {name: 1}", "object-identity"},
		{"", "[a, b]", "object-identity"},
		{"", pod + "metadata: {name: p, namespace: ''}", "unrendered-value"},
		{"", pod + "metadata: {name: p}\nspec: {a: <no value>, a: <nil>}", "duplicate-key unrendered-value"},
		{"", pod + "metadata: {name: p, labels: {a: 'b c'}}", "label-valid"},
		{"checks: {label-valid: off}", pod + "metadata: {name: p, labels: {a: 'b c'}}", ""},
		{"require: [{path: spec.a}]", pod + "metadata: {name: p}\nspec: {a: 0}", ""},
		{"require: [{path: spec.a}]", pod + "metadata: {name: p}\nspec: {a: ' '}", "require"},
		{"require: [{path: 'spec.a[]', oneOf: [x], id: only-x}]", pod + "metadata: {name: p}\nspec: {a: [x, z]}", "only-x"},
		{"require: [{expr: 'has(object.spec.a)'}]", pod + "metadata: {name: p}\nspec: {a: null}", "require"},
	} {
		r := objects.New(t, c.policy, c.object)
		Identity(r)
		Unrendered(r, nil)
		Labels(r)
		if deferred := Require(r, &yamledit.SharedData{}); deferred != nil || objects.Outcome(r) != c.want {
			t.Errorf("%q on %q: got %q, want %q", c.policy, c.object, objects.Outcome(r), c.want)
		}
	}
}

func TestOnlyAPodsImageMayChange(t *testing.T) {
	for key, want := range map[string]string{"image": "image=new", "workingDir": "workingDir=new object-immutable"} {
		r := objects.New(t, "", "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{image: a}]}}")
		r.Set(object.At{Node: r.Node.Get("spec", "containers").Item(0).Get(key)}, yamledit.String("new"))
		Immutable(r)
		if got := objects.Outcome(r); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnExpressionSeesTheWholeInput(t *testing.T) {
	const policyText = `require: [{select: {kind: Deployment}, expr: "lookup('Service', object.metadata.name).hasValue()"}]`
	var all []*DeferredObject
	for _, text := range []string{"kind: Deployment, metadata: {name: a}", "kind: Deployment, metadata: {name: b}", "kind: Service, metadata: {name: a}"} {
		all = append(all, Require(objects.New(t, policyText, "{apiVersion: v1, "+text+"}"), &yamledit.SharedData{}))
	}
	everything := Gather(all)
	if withService, without := everything.Evaluate(all[0]), everything.Evaluate(all[1]); len(withService) != 0 || len(without) != 1 {
		t.Errorf("got %v and %v", withService, without)
	}
}
