package pipeline

import (
	"bytes"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/jobs"
)

// readAhead gives take the objects that mention word, for the rules that must know of them whatever the order.
func (r *run) readAhead(word string, take func(*manifest.Object)) {
	for i := range r.tasks {
		t := &r.tasks[i]
		// The items of a typed list may leave out their kind.
		mayBeOne := bytes.Contains(t.text.Text, []byte(word)) || t.list != nil && t.list.ItemKind() == word
		if !mayBeOne || t.list == nil && manifest.CRDIdentity(*t.text) != nil {
			continue
		}
		// The task itself reports a fault.
		tree, err := yamledit.Parse(*t.text)
		if err != nil {
			continue
		}
		for _, object := range t.objectsIn(tree, r.Namespace) {
			take(object)
		}
	}
}

// accounts returns the ServiceAccounts, for a policy that adds pull secrets.
func (r *run) accounts() manifest.Accounts {
	accounts := manifest.Accounts{}
	if r.Policy.AddsPullSecrets() {
		r.readAhead("ServiceAccount", accounts.Add)
	}
	return accounts
}

// generatedNames returns those that kustomize has yet to complete, for a policy that renames Jobs.
func (r *run) generatedNames() manifest.Generated {
	generated := manifest.Generated{}
	if r.AsFunction && jobs.MayRename(r.Policy) {
		r.readAhead(manifest.HashSuffixMark, generated.Add)
	}
	return generated
}
