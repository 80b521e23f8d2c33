package pipeline

import (
	"bytes"

	"github.com/pinfloat/pinfloat/internal/manifest"
	"github.com/pinfloat/pinfloat/internal/yamledit"
)

// accounts reads the ServiceAccounts ahead of the pods that run as them, for a policy that adds pull secrets.
func (r *run) accounts() manifest.Accounts {
	if !r.Policy.AddsPullSecrets() {
		return nil
	}
	const kind = "ServiceAccount"
	accounts := manifest.Accounts{}
	for i := range r.tasks {
		t := &r.tasks[i]
		// The items of a typed list may leave out their kind.
		mayBeOne := bytes.Contains(t.text.Text, []byte(kind)) || t.list != nil && t.list.ItemKind() == kind
		if !mayBeOne || t.list == nil && manifest.CRDIdentity(*t.text) != nil {
			continue
		}
		// The task itself reports a fault.
		if tree, err := yamledit.Parse(*t.text); err == nil {
			for _, object := range t.objectsIn(tree, r.Namespace) {
				accounts.Add(object)
			}
		}
	}
	return accounts
}
