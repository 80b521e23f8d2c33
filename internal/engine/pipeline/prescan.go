package pipeline

import (
	"bytes"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/jobs"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
)

// readAhead gives take the objects of the tasks that may hold what it wants, for the
// rules that must know of them whatever the order.
func (r *run) readAhead(mayHold func(*task) bool, take func(*manifest.Object)) {
	for i := range r.tasks {
		t := &r.tasks[i]
		if !mayHold(t) || t.list == nil && manifest.CRDIdentity(*t.text) != nil {
			continue
		}
		// A document that does not parse is reported when its own task runs.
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
		r.readAhead(mentions("ServiceAccount"), accounts.Add)
	}
	return accounts
}

// generatedNames returns those that kustomize has yet to complete, for a policy that renames Jobs.
func (r *run) generatedNames() manifest.Generated {
	generated := manifest.Generated{}
	if r.isFunction() && jobs.MayRename(r.Policy) {
		r.readAhead(mentions(manifest.HashSuffixMark), generated.Add)
	}
	return generated
}

func (r *run) findWaiters() jobs.Waiters {
	waiters := jobs.Waiters{}
	r.readAhead(func(t *task) bool { return jobs.MayHoldWaiter(t.text.Text) }, waiters.Add)
	return waiters
}

func (r *run) findUpgradeScripts() checks.UpgradeScripts {
	scripts := checks.UpgradeScripts{}
	r.readAhead(func(t *task) bool { return checks.MayHoldUpgradeScript(t.text.Text) }, scripts.Add)
	return scripts
}

// guessedVersions leaves hooks out, so that the answer is the same whether or not Helm passes them on.
func (r *run) guessedVersions() locate.Versions {
	versions := locate.Versions{}
	r.readAhead(func(*task) bool { return true }, func(o *manifest.Object) {
		if !o.IsHelmHook() {
			target := manifest.SelectorTarget{Object: o}
			unlogged := object.Unlogged(target, r.Policy)
			versions.Add(locate.Find(unlogged, false))
		}
	})
	return versions
}

func mentions(word string) func(*task) bool {
	return func(t *task) bool {
		// The items of a typed list may leave out their kind.
		return bytes.Contains(t.text.Text, []byte(word)) || t.list != nil && t.list.ItemKind() == word
	}
}
