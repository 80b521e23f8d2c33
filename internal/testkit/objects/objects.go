// Package objects sets up one rule's work on one object, for table tests.
package objects

import (
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

// New returns the context of an object under a policy, both given as text.
func New(t *testing.T, policyText, o string) *object.Context {
	t.Helper()
	root, err := yamledit.ParseFile([]byte(o))
	testkit.Must(t, err)
	subject := manifest.SelectorTarget{Object: manifest.Objects(yamledit.Document{}, root, "")[0]}
	return &object.Context{SelectorTarget: subject, Policy: Policy(t, policyText), Log: &object.Log{KeepChanges: true}}
}

// Outcome lists what a context recorded: key=value for each change, then the id of each finding.
func Outcome(r *object.Context) string {
	var words []string
	for _, change := range r.Log.Changes {
		key := change.Path[strings.LastIndexByte(change.Path, '.')+1:]
		words = append(words, key+"="+change.To)
	}
	for _, finding := range r.Log.Findings {
		words = append(words, finding.Check)
	}
	return strings.Join(words, " ")
}

// Policy loads one that is given as text.
func Policy(t *testing.T, policyText string) *policy.Policy {
	t.Helper()
	layer, err := policy.ParseLayer("policy", []byte(policyText))
	testkit.Must(t, err)
	p, err := policy.Build(layer)
	testkit.Must(t, err)
	return p
}
