// Package reviews sets up one rule's work on one object, for table tests.
package reviews

import (
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/review"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

// New returns the review of an object under a policy, both given as text.
func New(t *testing.T, policyText, object string) *review.Review {
	t.Helper()
	layer, err := policy.ParseLayer("policy", []byte(policyText))
	testkit.Must(t, err)
	p, err := policy.Build(layer)
	testkit.Must(t, err)
	root, err := yamledit.ParseFile([]byte(object))
	testkit.Must(t, err)
	subject := manifest.Subject{Object: manifest.Objects(yamledit.Document{}, root, "")[0]}
	return &review.Review{Subject: subject, Policy: p, Log: &review.Log{KeepChanges: true}}
}

// Outcome lists what a review recorded: key=value for each change, then the id of each finding.
func Outcome(r *review.Review) string {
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
