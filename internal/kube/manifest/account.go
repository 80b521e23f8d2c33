package manifest

import (
	"cmp"
	"slices"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Account is a ServiceAccount of the input.
type Account struct {
	// Namespace is empty if it is unknown.
	Namespace   string
	PullSecrets []string
	IsHook      bool
}

// Accounts holds ServiceAccounts by name.
type Accounts map[string][]Account

// Add keeps o if it is a ServiceAccount.
func (a Accounts) Add(o *Object) {
	if o.Is("", "ServiceAccount") {
		a[o.Name] = append(a[o.Name], Account{o.Namespace, SecretNames(o.Node.Get("imagePullSecrets")), o.IsHelmHook()})
	}
}

// Find returns the account that a pod in namespace means by name. An unknown namespace may be any.
func (a Accounts) Find(name, namespace string) (Account, bool) {
	named := a[name]
	i := slices.IndexFunc(named, func(account Account) bool { return account.Namespace == namespace })
	if i < 0 {
		i = slices.IndexFunc(named, func(account Account) bool { return account.Namespace == "" || namespace == "" })
	}
	if i < 0 {
		return Account{}, false
	}
	return named[i], true
}

// SecretNames reads a list of pull secrets, whose items are names or have one.
func SecretNames(list *yamledit.Node) (names []string) {
	for _, item := range list.Items() {
		names = append(names, cmp.Or(item.Text(), item.TextOf("name")))
	}
	return names
}
